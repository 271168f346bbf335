"""The pages that need no login: logging in, joining by invitation, and setting a password by link."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from apps.accounts import invitations, logins, passwords
from apps.dashboard.base import refusals_on
from apps.dashboard.error_pages import error_page
from apps.dashboard.form_pages import posted
from apps.dashboard.pages.accounts.forms import LoginForm, NewPasswordForm, SignUpForm
from controlplane.domain.errors import NotFound


def next_page(request: HttpRequest) -> str:
    wanted = request.POST.get("next") or request.GET.get("next", "")
    safe = wanted.isprintable() and len(wanted) < 2000 and url_has_allowed_host_and_scheme(wanted, allowed_hosts=None)
    return wanted if safe else reverse(settings.LOGIN_REDIRECT_URL)


def _page(request: HttpRequest, name: str, form: forms.Form, status: int = 400, **context: object) -> HttpResponse:
    context = {"form": form, "provider": settings.OIDC_NAME if settings.OIDC_ISSUER else "", **context}
    return render(request, f"registration/{name}.html", context, status=status if form.is_bound else 200)


@login_not_required
@never_cache
def login(request: HttpRequest) -> HttpResponse:
    form, status = LoginForm(request.POST or None), 400
    if form.is_valid():
        try:
            if user := logins.user_with_password(request, **form.cleaned_data):
                logins.start_session(request, user, method="password")
                return HttpResponseRedirect(next_page(request))
            form.add_error(None, "The username or the password is wrong.")
        except logins.LockedOut as error:
            form.add_error(None, error.detail)
            status = error.status
    return _page(request, "login", form, status, next=next_page(request))


@login_not_required
@require_POST
def logout(request: HttpRequest) -> HttpResponse:
    logins.end_session(request)
    return redirect("login")


@login_not_required
@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponse:
    try:
        invitation = invitations.open_invitation(secret)
    except NotFound as error:
        return error_page(request, error.status, error.detail)
    data = posted(request)
    form = forms.Form(data) if request.user.is_authenticated else SignUpForm(data)
    if form.is_valid():
        with refusals_on(form):
            if request.user.is_authenticated:
                invitations.accept_invitation(actor=request.user, secret=secret)
            else:
                user = invitations.sign_up(secret=secret, **form.cleaned_data)
                logins.start_session(request, user, method="invitation")
            messages.success(request, f"You are now in team {invitation.team}.")
            return redirect("team", invitation.team.name)
    return _page(request, "join", form, invitation=invitation, secret=secret, next=request.path)


@login_not_required
@never_cache
def reset_password(request: HttpRequest, secret: str) -> HttpResponse:
    try:
        link = passwords.open_password_link(secret)
    except NotFound as error:
        return error_page(request, error.status, error.detail)
    form = NewPasswordForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            passwords.reset_password(secret=secret, **form.cleaned_data)
            messages.success(request, f"The password of {link.user} is set. Log in with it.")
            return redirect("login")
    return _page(request, "reset", form, link=link)


urlpatterns = [
    path("login/", login, name="login"),
    path("logout/", logout, name="logout"),
    path("join/<str:secret>/", join, name="join"),
    path("password-reset/<str:secret>/", reset_password, name="password-reset"),
]
