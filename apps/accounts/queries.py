"""Teams, people, tokens and audit events, as far as a user may see them."""

from typing import TypeVar

from django.db.models import Count, Model, Q, QuerySet
from django.utils import timezone

from apps.accounts.access import narrowed_to, require_admin, require_role, teams_of
from apps.accounts.models import ApiToken, GroupMapping, Invitation, Membership, Role, Team, User
from apps.audit.models import AuditEvent
from controlplane.domain.errors import InvalidInput, NotFound

Row = TypeVar("Row", bound=Model)


def one(rows: QuerySet[Row], **lookup: str | int) -> Row:
    """The row that matches. PostgreSQL refuses even to look for a NUL, which no name holds."""
    row = None if "\0" in "".join(map(str, lookup.values())) else rows.filter(**lookup).first()
    if row is None:
        raise NotFound
    return row


def visible_teams(user: User) -> QuerySet[Team]:
    people = Count("memberships", filter=Q(memberships__user__is_robot=False, memberships__user__is_active=True))
    return Team.objects.filter(pk__in=teams_of(user)).annotate(member_count=people).order_by("name")


def get_team(user: User, name: str) -> Team:
    return one(visible_teams(user), name=name)


def chosen_team(user: User, name: str | None) -> Team | None:
    """The team that a request's `team` field names, if it names one."""
    try:
        return get_team(user, name) if name else None
    except NotFound:
        raise InvalidInput.at("team", "You have no team of this name.") from None


def memberships_of(user: User) -> QuerySet[Membership]:
    return Membership.objects.filter(user=user, team__in=teams_of(user)).select_related("team")


def members_of(team: Team) -> QuerySet[Membership]:
    return team.memberships.filter(user__is_robot=False).select_related("user")


def robots_of(team: Team) -> QuerySet[Membership]:
    return team.memberships.filter(user__is_robot=True).select_related("user")


def get_robot(team: Team, name: str) -> Membership:
    return one(robots_of(team), user__username=f"{team}/{name}")


def open_invitations(user: User, team: Team) -> QuerySet[Invitation]:
    require_role(user, team, Role.OWNER)
    return team.invitations.filter(expires_at__gt=timezone.now()).select_related("created_by")


def all_people(user: User, search: str = "") -> QuerySet[User]:
    require_admin(user)
    search = search.replace("\0", "")[:254]
    people = User.objects.filter(Q(username__icontains=search) | Q(email__icontains=search), is_robot=False)
    return people.select_related("identity").prefetch_related("memberships__team").order_by("username")


def get_person(user: User, username: str) -> User:
    return one(all_people(user), username=username)


def group_mappings(user: User) -> QuerySet[GroupMapping]:
    require_admin(user)
    return GroupMapping.objects.select_related("team")


def revocable_tokens(user: User) -> QuerySet[ApiToken]:
    """One's own, and those of the robots in the teams that one owns. For a site admin, everyone's."""
    tokens = ApiToken.objects.select_related("user", "team", "created_by")
    if user.is_superuser:
        return tokens
    if only := narrowed_to(user):
        tokens = tokens.filter(team=only)
    return tokens.filter(Q(user=user) | Q(user__is_robot=True, team__in=teams_of(user, Role.OWNER)))


def tokens_of(user: User, holder: User) -> QuerySet[ApiToken]:
    return revocable_tokens(user).filter(user=holder)


def robot_tokens(user: User, robot: Membership) -> QuerySet[ApiToken]:
    require_role(user, robot.team, Role.OWNER)
    return tokens_of(user, robot.user)


def visible_events(user: User) -> QuerySet[AuditEvent]:
    events = AuditEvent.objects.all()
    return events if user.is_superuser else events.filter(team__in=teams_of(user).values("name"))
