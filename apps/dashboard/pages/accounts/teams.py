"""Teams, with their members, invitations and robots."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from apps.accounts import invitations, queries, teams, tokens
from apps.accounts.access import has_role, require_admin, require_role
from apps.accounts.models import Role, Team
from apps.clusters.queries import visible_namespaces
from apps.dashboard.base import PageRequest, page_of, refusals_as_messages, refusals_on
from apps.dashboard.form_pages import Crumbs, form_page, posted, shown_once
from apps.dashboard.pages.accounts import forms
from apps.dashboard.pages.accounts.account import TOKEN_ADVICE
from controlplane.domain.errors import NotFound


def _owned_team(request: PageRequest, name: str) -> Team:
    team = queries.get_team(request.user, name)
    require_role(request.user, team, Role.OWNER)
    return team


def _crumbs_to(team: Team) -> Crumbs:
    return [(reverse("teams"), "Teams"), (team.get_absolute_url(), team.name)]


def team_list(request: PageRequest) -> HttpResponse:
    page = page_of(request, queries.visible_teams(request.user))
    roles = {each.team_id: each.role for each in queries.memberships_of(request.user)}
    return render(request, "accounts/teams.html", {"page": page, "rows": [(each, roles.get(each.pk)) for each in page]})


def new_team(request: PageRequest) -> HttpResponse:
    require_admin(request.user)
    form = forms.TeamForm(posted(request))
    if form.is_valid():
        with refusals_on(form):
            return redirect("team", teams.create_team(actor=request.user, **form.cleaned_data).name)
    intro = "A team owns services. As a site admin you have every role in it, without joining."
    return form_page(
        request, form, "New team", [(reverse("teams"), "Teams")], intro=intro, submit="Add team", is_step=True
    )


def team_page(request: PageRequest, name: str) -> HttpResponse:
    team = queries.get_team(request.user, name)
    is_owner = has_role(request.user, team, Role.OWNER)
    context = {
        "team": team,
        "is_owner": is_owner,
        "members": queries.members_of(team),
        "namespaces": visible_namespaces(request.user).filter(team=team),
        "robots": queries.robots_of(team),
        "invitations": queries.open_invitations(request.user, team) if is_owner else [],
    }
    return render(request, "accounts/team.html", context)


@require_POST
def delete_team(request: PageRequest, name: str) -> HttpResponse:
    with refusals_as_messages(request):
        teams.delete_team(actor=request.user, team=queries.get_team(request.user, name))
        messages.success(request, f"Team {name} is deleted.")
        return redirect("teams")
    return redirect("team", name)


def add_member(request: PageRequest, name: str) -> HttpResponse:
    team = queries.get_team(request.user, name)
    require_admin(request.user)
    form = forms.MemberForm(posted(request))
    if form.is_valid():
        try:
            with refusals_on(form):
                teams.set_member(actor=request.user, team=team, **form.cleaned_data)
                return redirect("team", name)
        except NotFound:
            form.add_error("username", "Nobody has this name. Check it under Users, or invite them.")
    return form_page(request, form, f"Add a user to {team}", _crumbs_to(team), submit="Add")


def edit_member(request: PageRequest, name: str, username: str) -> HttpResponse:
    team = _owned_team(request, name)
    member = queries.one(queries.members_of(team), user__username=username)
    form = forms.RoleForm(posted(request), initial={"role": member.role})
    if form.is_valid():
        with refusals_on(form):
            teams.set_member(actor=request.user, team=team, username=username, **form.cleaned_data)
            return redirect("team", name)
    return form_page(request, form, f"Role of {member}", _crumbs_to(team))


@require_POST
def remove_member(request: PageRequest, name: str, username: str) -> HttpResponse:
    team = queries.get_team(request.user, name)
    with refusals_as_messages(request):
        teams.remove_member(actor=request.user, team=team, username=username)
        messages.success(request, f"{username} is no longer in team {team}.")
    return redirect("team", name) if has_role(request.user, team, Role.VIEWER) else redirect("teams")


def invite(request: PageRequest, name: str) -> HttpResponse:
    team = _owned_team(request, name)
    form = forms.InvitationForm(posted(request), initial={"role": request.GET.get("role", Role.EDITOR)})
    if form.is_valid():
        invitation, secret = invitations.invite(actor=request.user, team=team, **form.cleaned_data)
        link = request.build_absolute_uri(reverse("join", args=[secret]))
        advice = f"Whoever opens it first, within {invitations.LIFE.days} days, joins as {invitation.role}."
        return shown_once(request, link, title=f"Invitation to {team}", advice=advice, crumbs=_crumbs_to(team))
    intro = "You get a link to pass on. It works for newcomers and for people who have an account."
    return form_page(request, form, f"Invite someone to {team}", _crumbs_to(team), intro=intro, submit="Make link")


@require_POST
def revoke_invitation(request: PageRequest, name: str, invitation_id: int) -> HttpResponse:
    team = queries.get_team(request.user, name)
    invitations.revoke_invitation(actor=request.user, team=team, invitation_id=invitation_id)
    messages.success(request, "The invitation is revoked.")
    return redirect("team", name)


def new_robot(request: PageRequest, name: str) -> HttpResponse:
    team = _owned_team(request, name)
    form = forms.RobotForm(posted(request))
    if form.is_valid() and form.cleaned_data["name"] in [robot.user.short_name for robot in queries.robots_of(team)]:
        form.add_error("name", "The team has a robot of this name already.")
    if form.is_valid():
        with refusals_on(form):
            robot = teams.set_robot(actor=request.user, team=team, **form.cleaned_data)
            return redirect("robot", name, robot.user.short_name)
    intro = "A robot is for pipelines. It uses tokens, cannot log in, and never approves."
    return form_page(request, form, f"New robot in {team}", _crumbs_to(team), intro=intro, submit="Add robot")


def robot_page(request: PageRequest, name: str, robot_name: str) -> HttpResponse:
    team = _owned_team(request, name)
    robot = queries.get_robot(team, robot_name)
    if request.method == "POST":
        with refusals_as_messages(request):
            teams.set_robot(actor=request.user, team=team, name=robot_name, role=request.POST.get("role", ""))
        return redirect("robot", name, robot_name)
    return render(request, "accounts/robot.html", {"robot": robot, "tokens": queries.robot_tokens(request.user, robot)})


def new_robot_token(request: PageRequest, name: str, robot_name: str) -> HttpResponse:
    robot = queries.get_robot(_owned_team(request, name), robot_name)
    crumbs = [*_crumbs_to(robot.team), (reverse("robot", args=[name, robot_name]), robot_name)]
    form = forms.RobotTokenForm(posted(request))
    if form.is_valid():
        token, secret = tokens.create_token(actor=request.user, robot=robot, **form.cleaned_data)
        return shown_once(
            request, secret, title=f"Token {token.name} of {robot.user}", advice=TOKEN_ADVICE, crumbs=crumbs
        )
    return form_page(request, form, f"New token for {robot.user}", crumbs, submit="Make token")


@require_POST
def remove_robot(request: PageRequest, name: str, robot_name: str) -> HttpResponse:
    teams.remove_robot(actor=request.user, team=queries.get_team(request.user, name), name=robot_name)
    messages.success(request, "The robot is removed, and its tokens are revoked.")
    return redirect("team", name)


# No name begins with an underscore, so `_new` hides no team or robot.
urlpatterns = [
    path("teams/", team_list, name="teams"),
    path("teams/_new/", new_team, name="team-new"),
    path("teams/<str:name>/", team_page, name="team"),
    path("teams/<str:name>/delete/", delete_team, name="team-delete"),
    path("teams/<str:name>/members/_new/", add_member, name="member-new"),
    path("teams/<str:name>/members/<str:username>/", edit_member, name="member-edit"),
    path("teams/<str:name>/members/<str:username>/remove/", remove_member, name="member-remove"),
    path("teams/<str:name>/invitations/new/", invite, name="invitation-new"),
    path("teams/<str:name>/invitations/<int:invitation_id>/revoke/", revoke_invitation, name="invitation-revoke"),
    path("teams/<str:name>/robots/_new/", new_robot, name="robot-new"),
    path("teams/<str:name>/robots/<str:robot_name>/", robot_page, name="robot"),
    path("teams/<str:name>/robots/<str:robot_name>/tokens/new/", new_robot_token, name="robot-token-new"),
    path("teams/<str:name>/robots/<str:robot_name>/remove/", remove_robot, name="robot-remove"),
]
