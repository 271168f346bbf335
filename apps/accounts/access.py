"""The permission checks that every action and query shares. A site admin has every role in every team.

A request made with a token that is narrowed to one team has that team alone, and is never a site admin's.
"""

from django.db.models import QuerySet

from apps.accounts.models import ROBOT_ROLES, Role, Team, User
from controlplane.domain.errors import Forbidden


def roles_from(lowest: Role) -> list[str]:
    return Role.values[Role.values.index(lowest) :]


def narrowed_to(user: User) -> int | None:
    """The id of the only team in which this request may act, if its token names one."""
    return user.token.team_id if user.token else None


def teams_of(user: User, role: Role = Role.VIEWER) -> QuerySet[Team]:
    """The teams in which `user` has at least `role`."""
    if not user.is_active or (user.is_robot and role not in ROBOT_ROLES):
        return Team.objects.none()
    only = narrowed_to(user)
    teams = Team.objects.filter(pk=only) if only else Team.objects.all()
    if (user.token.user if user.token else user).is_superuser:
        return teams
    return teams.filter(memberships__user=user, memberships__role__in=roles_from(role))


def has_role(user: User, team: Team, role: Role) -> bool:
    return teams_of(user, role).filter(pk=team.pk).exists()


def require_role(user: User, team: Team, role: Role) -> None:
    if not has_role(user, team, role):
        raise Forbidden(f"This needs the {role} role in team {team}. Ask an owner of the team.")


def require_admin(user: User) -> None:
    require_whole_account(user)
    if not user.is_superuser:
        raise Forbidden("Only a site admin may do this.")


def require_whole_account(user: User) -> None:
    if narrowed_to(user):
        raise Forbidden("This token is narrowed to one team, so it cannot do this.")
