"""Teams, their members and their robots."""

from django.db import transaction
from django.db.models import ProtectedError, RestrictedError

from apps.accounts.access import require_admin, require_role
from apps.accounts.models import ROBOT_ROLES, ApiToken, Membership, Role, Team, User
from apps.accounts.queries import get_person, get_robot, members_of, one, robots_of
from apps.accounts.tokens import revoke_all
from apps.audit.actions import record
from apps.audit.models import AuditEvent
from controlplane.domain.errors import Conflict, InvalidInput
from controlplane.domain.names import check_short_name


@transaction.atomic
def create_team(*, actor: User, name: str) -> Team:
    require_admin(actor)
    check_short_name(name)
    team, created = Team.objects.get_or_create(name=name)
    if not created:
        raise Conflict(f"There is a team {name} already. Choose another name.", code="name_taken")
    # The trail names teams by text, so a new team of an old name would read the old one's events.
    if AuditEvent.objects.filter(team=name).exists():
        raise Conflict(f"A deleted team was called {name}, and names are not reused.", code="name_taken")
    record(actor, "team.created", team, team=team)
    return team


@transaction.atomic
def delete_team(*, actor: User, team: Team) -> None:
    require_admin(actor)
    record(actor, "team.deleted", team, team=team)
    revoke_all(actor, ApiToken.objects.filter(team=team))
    User.objects.filter(pk__in=robots_of(team).values("user")).update(is_active=False)
    try:
        team.delete()
    except (ProtectedError, RestrictedError) as error:
        kinds = ", ".join(sorted({str(row._meta.verbose_name_plural) for row in error.args[1]}))
        remedy = "A team with past changes or presets stays for their record: remove its members instead."
        raise Conflict(f"Team {team} cannot be deleted while {kinds} refer to it. {remedy}", code="in_use") from None


@transaction.atomic
def set_member(*, actor: User, team: Team, username: str, role: str) -> Membership:
    """Only a site admin adds someone by name. Owners invite, or they could find out which names exist."""
    require_role(actor, team, Role.OWNER)
    user = get_person(actor, username) if actor.is_superuser else one(members_of(team), user__username=username).user
    if current := members_of(team).filter(user=user).first():
        _require_made_by_hand(current)
    return assign_role(actor, user, team, role)


@transaction.atomic
def remove_member(*, actor: User, team: Team, username: str) -> None:
    require_role(actor, team, Role.OWNER)
    membership = one(members_of(team), user__username=username)
    _require_made_by_hand(membership)
    end_membership(actor, membership)


def _require_made_by_hand(membership: Membership) -> None:
    if membership.from_groups:
        raise Conflict(
            f"{membership.user} has this role through a group. Change it at the identity provider, "
            "or ask a site admin to change the group's mapping.",
            code="from_groups",
        )


@transaction.atomic
def set_robot(*, actor: User, team: Team, name: str, role: str) -> Membership:
    """Makes the robot, or changes its role. Its full name, TEAM/NAME, can clash with nobody outside the team."""
    require_role(actor, team, Role.OWNER)
    check_short_name(name)
    if role not in ROBOT_ROLES:
        raise InvalidInput.at("role", "A robot is a viewer or an editor.")
    robot, _ = User.objects.update_or_create(username=f"{team}/{name}", defaults={"is_robot": True, "is_active": True})
    return assign_role(actor, robot, team, role)


@transaction.atomic
def remove_robot(*, actor: User, team: Team, name: str) -> None:
    require_role(actor, team, Role.OWNER)
    robot = get_robot(team, name)
    revoke_all(actor, robot.user.tokens.all())
    User.objects.filter(pk=robot.user_id).update(is_active=False)
    end_membership(actor, robot)


def assign_role(actor: object, user: User, team: Team, role: str, *, from_groups: bool = False) -> Membership:
    """The caller has authorised it."""
    membership, created = Membership.objects.select_for_update(of=["self"]).get_or_create(
        user=user, team=team, defaults={"role": role, "from_groups": from_groups}
    )
    if created:
        record(actor, f"{_subject(user)}.added", user, team=team, role=role)
    elif membership.role != role:
        record(actor, f"{_subject(user)}.role_changed", user, team=team, role={"from": membership.role, "to": role})
        membership.role = role
        membership.save(update_fields=["role"])
    return membership


def end_membership(actor: object, membership: Membership) -> None:
    """The caller has authorised it."""
    record(actor, f"{_subject(membership.user)}.removed", membership.user, team=membership.team, role=membership.role)
    membership.delete()


def _subject(user: User) -> str:
    return "robot" if user.is_robot else "member"
