"""The permission checks that every action and query shares. A site admin has every role in every team."""

from django.db.models import QuerySet

from apps.accounts.models import Role, Team, User
from controlplane.domain.errors import Forbidden


def roles_from(lowest: Role) -> list[str]:
    return Role.values[Role.values.index(lowest) :]


def teams_of(user: User, role: Role = Role.VIEWER) -> QuerySet[Team]:
    """The teams in which `user` has at least `role`."""
    if user.is_superuser:
        return Team.objects.all()
    return Team.objects.filter(memberships__user=user, memberships__role__in=roles_from(role))


def has_role(user: User, team: Team, role: Role) -> bool:
    return teams_of(user, role).filter(pk=team.pk).exists()


def require_role(user: User, team: Team, role: Role) -> None:
    if not has_role(user, team, role):
        raise Forbidden(f"This needs the {role} role in team {team}. Ask an owner of the team.")


def require_admin(user: User) -> None:
    if not user.is_superuser:
        raise Forbidden("Only a site admin may do this.")
