"""Everyone's accounts and the group mappings, for site admins."""

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from apps.accounts import actions, identities, passwords, queries
from apps.accounts.access import require_admin
from apps.dashboard.base import PageRequest, page_of, refusals_as_messages, refusals_on
from apps.dashboard.form_pages import form_page, posted, shown_once
from apps.dashboard.pages.accounts.forms import GroupMappingForm, UserChangeForm, UserForm


def user_list(request: PageRequest) -> HttpResponse:
    people = queries.all_people(request.user, request.GET.get("search", ""))
    return render(request, "accounts/users.html", {"page": page_of(request, people)})


def new_user(request: PageRequest) -> HttpResponse:
    require_admin(request.user)
    form = UserForm(posted(request))
    if form.is_valid():
        with refusals_on(form):
            return password_link(request, actions.create_user(actor=request.user, **form.cleaned_data).username)
    intro = "You get a link with which they set their password. To bring someone into a team, invite them there."
    return form_page(request, form, "New user", [(reverse("users"), "Users")], intro=intro, submit="Add user")


def user_page(request: PageRequest, username: str) -> HttpResponse:
    person = queries.get_person(request.user, username)
    initial = {"email": person.email, "is_admin": person.is_superuser, "is_active": person.is_active}
    form = UserChangeForm(posted(request), initial=initial)
    if form.is_valid():
        with refusals_on(form):
            actions.update_user(actor=request.user, user=person, **form.cleaned_data)
            messages.success(request, f"{person} is saved.")
            still_admin = person != request.user or person.is_superuser
            return redirect("user", username) if still_admin else redirect("account")
    context = {
        "person": person,
        "form": form,
        "memberships": person.memberships.all(),
        "tokens": queries.tokens_of(request.user, person),
    }
    return render(request, "accounts/user.html", context, status=400 if form.is_bound else 200)


@require_POST
def password_link(request: PageRequest, username: str) -> HttpResponse:
    person, back = queries.get_person(request.user, username), reverse("user", args=[username])
    with refusals_as_messages(request):
        _, secret = passwords.create_password_link(actor=request.user, user=person)
        link = request.build_absolute_uri(reverse("password-reset", args=[secret]))
        advice = f"Pass it to {person} alone. It sets their password once, within a day."
        crumbs = [(reverse("users"), "Users"), (back, username)]
        return shown_once(request, link, title=f"Password link for {person}", advice=advice, crumbs=crumbs)
    return redirect(back)


def group_mappings(request: PageRequest) -> HttpResponse:
    mappings = queries.group_mappings(request.user)
    form = GroupMappingForm(posted(request), initial=request.GET.dict())
    if form.is_valid():
        with refusals_on(form):
            identities.map_group(actor=request.user, **form.cleaned_data)
            messages.success(request, "The mapping is saved.")
            return redirect("group-mappings")
    context = {"page": page_of(request, mappings), "form": form, "issuer": settings.OIDC_ISSUER}
    return render(request, "accounts/groups.html", context, status=400 if form.is_bound else 200)


@require_POST
def remove_group_mapping(request: PageRequest, mapping_id: int) -> HttpResponse:
    identities.unmap_group(actor=request.user, mapping_id=mapping_id)
    return redirect("group-mappings")


# No name begins with an underscore, so these addresses hide no user.
urlpatterns = [
    path("users/", user_list, name="users"),
    path("users/_new/", new_user, name="user-new"),
    path("users/_groups/", group_mappings, name="group-mappings"),
    path("users/_groups/<int:mapping_id>/remove/", remove_group_mapping, name="group-mapping-remove"),
    path("users/<str:username>/", user_page, name="user"),
    path("users/<str:username>/password-link/", password_link, name="password-link"),
]
