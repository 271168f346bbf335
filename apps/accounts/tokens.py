"""Making, checking and revoking API tokens."""

import copy
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from apps.accounts.access import narrowed_to, require_role
from apps.accounts.bearer_secrets import digest_of, new_secret
from apps.accounts.models import ApiToken, Membership, Role, Scope, Team, User
from apps.accounts.queries import revocable_tokens
from apps.audit.actions import record
from controlplane.domain.errors import Forbidden, InvalidInput, NotFound

DEFAULT_LIFE = timedelta(days=90)
_USE_PRECISION = timedelta(minutes=1)


def default_expiry(actor: User) -> datetime:
    usual = timezone.now() + DEFAULT_LIFE
    return min(usual, actor.token.expires_at or usual) if actor.token else usual


@transaction.atomic
def create_token(
    *,
    actor: User,
    name: str,
    scope: str = Scope.WRITE,
    team: Team | None = None,
    expires_at: datetime | None = None,
    robot: Membership | None = None,
) -> tuple[ApiToken, str]:
    """Returns a token of the actor's, or of `robot`'s, and its secret, which cannot be had again."""
    if robot:
        team = robot.team
        require_role(actor, team, Role.OWNER)
    if expires_at and expires_at <= timezone.now():
        raise InvalidInput.at("expires_at", "Give a time in the future.")
    secret = new_secret()
    token = ApiToken(
        user_id=robot.user_id if robot else actor.pk,
        name=name,
        digest=digest_of(secret),
        scope=scope,
        team=team,
        expires_at=expires_at,
        parent=actor.token,
        created_by=actor,
    )
    if actor.token:
        _require_within(token, actor)
    token.save()
    record(actor, "token.created", token, team=_audience(token), id=token.pk, scope=scope, only=team, until=expires_at)
    return token, secret


def _require_within(token: ApiToken, actor: User) -> None:
    if actor.is_robot:
        raise Forbidden("A robot cannot make tokens. Ask an owner of its team.")
    if narrowed_to(actor) not in (None, token.team_id):
        raise Forbidden("A token that is narrowed to one team can only make tokens for that team.")
    limit = actor.token.expires_at if actor.token else None
    if limit and (token.expires_at is None or token.expires_at > limit):
        raise Forbidden(f"A token cannot make one that outlives it. Set expires_at to {limit.isoformat()} or earlier.")


@transaction.atomic
def revoke_token(*, actor: User, token_id: int) -> None:
    tokens = revocable_tokens(actor).filter(pk=token_id)
    if not tokens:
        raise NotFound
    revoke_all(actor, tokens)


def revoke_all(actor: object, tokens: QuerySet[ApiToken]) -> None:
    """Revokes the tokens that they made, too. The caller has authorised it."""
    doomed: set[int] = set()
    while generation := list(tokens.exclude(pk__in=doomed).select_related("user", "team")):
        for token in generation:
            record(actor, "token.revoked", token, team=_audience(token), id=token.pk)
            doomed.add(token.pk)
        tokens = ApiToken.objects.filter(parent__in=generation)
    ApiToken.objects.filter(pk__in=doomed).delete()


def _audience(token: ApiToken) -> Team | None:
    """A robot's tokens are its team's business; a person's are not."""
    return token.team if token.user.is_robot else None


def find_token(secret: str) -> ApiToken | None:
    """The valid token with this secret. Its use is noted, at most once a minute."""
    token = ApiToken.objects.select_related("user").filter(digest=digest_of(secret), user__is_active=True).first()
    if token is None or token.expired:
        return None
    now = timezone.now()
    if token.last_used_at is None or token.last_used_at <= now - _USE_PRECISION:
        stale = Q(last_used_at=None) | Q(last_used_at__lte=now - _USE_PRECISION)
        ApiToken.objects.filter(stale, pk=token.pk).update(last_used_at=now)
    return token


def bearer_of(token: ApiToken) -> User:
    """The token's user with no more rights than the token gives, for checks and never for saving."""
    user = copy.copy(token.user)
    user.token = token
    user.is_superuser = user.is_superuser and token.team_id is None
    return user
