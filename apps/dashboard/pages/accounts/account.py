"""One's own account: address, password and tokens."""

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from apps.accounts import actions, passwords, queries, tokens
from apps.accounts.access import teams_of
from apps.dashboard.base import PageRequest, refusals_on
from apps.dashboard.form_pages import Crumbs, form_page, posted, shown_once
from apps.dashboard.pages.accounts.doorway import next_page
from apps.dashboard.pages.accounts.forms import EmailForm, PasswordChangeForm, TokenForm

TOKEN_ADVICE = "Send it with each request, in the header Authorization: Bearer TOKEN."


def _crumbs() -> Crumbs:
    return [(reverse("account"), "Your account")]


def account(request: PageRequest) -> HttpResponse:
    context = {
        "memberships": queries.memberships_of(request.user),
        "tokens": queries.tokens_of(request.user, request.user),
    }
    return render(request, "accounts/account.html", context)


def edit_email(request: PageRequest) -> HttpResponse:
    form = EmailForm(posted(request), initial={"email": request.user.email})
    if form.is_valid():
        actions.set_own_email(actor=request.user, **form.cleaned_data)
        messages.success(request, "Your address is saved.")
        return redirect("account")
    return form_page(request, form, "Your e-mail address", _crumbs())


def change_password(request: PageRequest) -> HttpResponse:
    form = PasswordChangeForm(posted(request))
    if form.is_valid():
        with refusals_on(form):
            passwords.change_password(actor=request.user, request=request, **form.cleaned_data)
            update_session_auth_hash(request, request.user)
            messages.success(request, "Your password is changed, and your other sessions have ended.")
            return redirect("account")
    return form_page(request, form, "Change your password", _crumbs(), submit="Change password")


def new_token(request: PageRequest) -> HttpResponse:
    form = TokenForm(posted(request), teams_of(request.user))
    if form.is_valid():
        token, secret = tokens.create_token(actor=request.user, **form.cleaned_data)
        return shown_once(request, secret, title=f"Token {token.name}", advice=TOKEN_ADVICE, crumbs=_crumbs())
    intro = "It acts as you. For a pipeline, ask a team's owner for a robot."
    return form_page(request, form, "New token", _crumbs(), intro=intro, submit="Make token")


@require_POST
def revoke_token(request: PageRequest, token_id: int) -> HttpResponse:
    tokens.revoke_token(actor=request.user, token_id=token_id)
    messages.success(request, "The token is revoked.")
    return HttpResponseRedirect(next_page(request))


urlpatterns = [
    path("account/", account, name="account"),
    path("account/email/", edit_email, name="account-email"),
    path("account/password/", change_password, name="account-password"),
    path("account/tokens/new/", new_token, name="token-new"),
    path("tokens/<int:token_id>/revoke/", revoke_token, name="token-revoke"),
]
