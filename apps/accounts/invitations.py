"""Joining a team by a one-time link, which its maker passes on: no mail server is needed."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from apps.accounts.access import has_role, require_role, require_whole_account
from apps.accounts.actions import add_person
from apps.accounts.bearer_secrets import digest_of, new_secret
from apps.accounts.models import Invitation, Role, Team, User
from apps.accounts.passwords import spent_link
from apps.accounts.queries import one, open_invitations
from apps.accounts.teams import assign_role
from apps.audit.actions import ANONYMOUS, record
from controlplane.domain.errors import Conflict, Forbidden

LIFE = timedelta(days=7)


@transaction.atomic
def invite(*, actor: User, team: Team, role: str, note: str = "") -> tuple[Invitation, str]:
    require_role(actor, team, Role.OWNER)
    secret = new_secret()
    invitation = team.invitations.create(
        role=role, note=note, digest=digest_of(secret), created_by=actor, expires_at=timezone.now() + LIFE
    )
    record(actor, "invitation.created", invitation, team=team, role=role, note=note)
    return invitation, secret


@transaction.atomic
def revoke_invitation(*, actor: User, team: Team, invitation_id: int) -> None:
    invitation = one(open_invitations(actor, team), pk=invitation_id)
    record(actor, "invitation.revoked", invitation, team=team)
    invitation.delete()


def open_invitation(secret: str) -> Invitation:
    """An invitation dies with its maker's right to make it."""
    invitation = Invitation.objects.filter(digest=digest_of(secret), expires_at__gt=timezone.now()).first()
    if invitation is None or not has_role(invitation.created_by, invitation.team, Role.OWNER):
        raise spent_link()
    return invitation


@transaction.atomic
def accept_invitation(*, actor: User, secret: str) -> Team:
    require_whole_account(actor)
    if actor.is_robot:
        raise Forbidden("A robot belongs to one team, and cannot join another.")
    invitation = open_invitation(secret)
    if actor.memberships.filter(team=invitation.team).exists():
        raise Conflict(f"You are in team {invitation.team} already. An owner can change your role.")
    record(actor, "invitation.accepted", invitation, team=invitation.team, invited_by=invitation.created_by)
    if not invitation.delete()[0]:
        raise spent_link()
    assign_role(actor, actor, invitation.team, invitation.role)
    return invitation.team


def sign_up(*, secret: str, username: str, new_password: str, email: str = "") -> User:
    invitation = open_invitation(secret)
    try:
        with transaction.atomic():
            user = add_person(username, email, new_password)
            record(user, "user.created", user, invited_by=invitation.created_by)
            accept_invitation(actor=user, secret=secret)
    except Conflict:
        # A free name spends the link and a taken one is recorded, so that names cannot be tried unseen.
        record(ANONYMOUS, "invitation.name_refused", username, invited_by=invitation.created_by)
        raise
    return user
