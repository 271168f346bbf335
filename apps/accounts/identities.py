"""People who sign in through OpenID Connect, and the team roles that their groups give them."""

from django.db import transaction

from apps.accounts.access import require_admin
from apps.accounts.actions import add_person
from apps.accounts.bearer_secrets import digest_of
from apps.accounts.invitations import accept_invitation, open_invitation
from apps.accounts.models import GroupMapping, Identity, Role, Team, User
from apps.accounts.queries import group_mappings, one
from apps.accounts.teams import assign_role, end_membership
from apps.audit.actions import IDENTITY_PROVIDER, record
from controlplane.domain.claims import Claims
from controlplane.domain.errors import Forbidden
from controlplane.domain.names import username_from


@transaction.atomic
def user_for(claims: Claims, invitation: str = "") -> User:
    """Finds the user by issuer and subject alone: a name or an address at the provider proves nothing here."""
    identities = Identity.objects.select_for_update()
    identity = identities.filter(issuer=claims.issuer, subject=claims.subject).first()
    if identity is None:
        identity = _admit(claims, invitation)
    user = identity.user
    if not user.is_active:
        raise Forbidden("Your account is deactivated. Ask a site admin.")
    if user.email != claims.email:
        record(IDENTITY_PROVIDER, "user.email_changed", user, email={"from": user.email, "to": claims.email})
        user.email = claims.email
        user.save(update_fields=["email"])
    identity.groups = sorted(claims.groups)
    identity.save(update_fields=["groups"])
    if invitation and not user.memberships.filter(team=open_invitation(invitation).team).exists():
        accept_invitation(actor=user, secret=invitation)
    _follow_groups(IDENTITY_PROVIDER, identity)
    return user


def _admit(claims: Claims, invitation: str) -> Identity:
    # A public provider vouches for anybody at all, so an account there is not enough.
    if not invitation and not GroupMapping.objects.filter(group__in=claims.groups).exists():
        raise Forbidden("None of your groups has access to Modelward. Ask a team's owner for an invitation.")
    name = username_from(claims.suggested_name)
    if User.objects.filter(username=name).exists():
        name = f"{name}-{digest_of(f'{claims.issuer} {claims.subject}')[:6]}"
    user = add_person(name, claims.email)
    record(IDENTITY_PROVIDER, "user.created", user, issuer=claims.issuer, subject=claims.subject)
    return Identity.objects.create(user=user, issuer=claims.issuer, subject=claims.subject)


def _follow_groups(actor: object, identity: Identity) -> None:
    """The highest role that any group gives counts. Memberships made by hand are left alone."""
    mappings = GroupMapping.objects.filter(group__in=identity.groups).select_related("team")
    wanted = {each.team: each.role for each in sorted(mappings, key=lambda each: Role.values.index(each.role))}
    for membership in identity.user.memberships.select_related("team"):
        if not membership.from_groups:
            wanted.pop(membership.team, None)
        elif membership.team not in wanted:
            end_membership(actor, membership)
    for team, role in wanted.items():
        assign_role(actor, identity.user, team, role, from_groups=True)


@transaction.atomic
def map_group(*, actor: User, group: str, team: Team, role: str) -> GroupMapping:
    """Makes the mapping, or changes its role."""
    require_admin(actor)
    mapping, _ = GroupMapping.objects.update_or_create(group=group, team=team, defaults={"role": role})
    record(actor, "group.mapped", group, team=team, role=role)
    _apply_mappings_of(actor, group)
    return mapping


@transaction.atomic
def unmap_group(*, actor: User, mapping_id: int) -> None:
    mapping = one(group_mappings(actor), pk=mapping_id)
    record(actor, "group.unmapped", mapping, team=mapping.team, role=mapping.role)
    mapping.delete()
    _apply_mappings_of(actor, mapping.group)


def _apply_mappings_of(actor: User, group: str) -> None:
    """At once, since a person who only uses tokens may never sign in again."""
    for identity in Identity.objects.select_for_update().order_by("pk"):
        if group in identity.groups:
            _follow_groups(actor, identity)
