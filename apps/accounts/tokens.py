"""Making and checking API tokens."""

import hashlib
import secrets

from django.db import transaction

from apps.accounts.models import ApiToken, User
from apps.audit.actions import record


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


@transaction.atomic
def create_token(*, actor: User, name: str) -> tuple[ApiToken, str]:
    """Returns the token and its secret, which cannot be had again."""
    secret = f"mw_{secrets.token_urlsafe(32)}"
    token = ApiToken.objects.create(user=actor, name=name, digest=_digest(secret))
    record(actor, "token.created", token)
    return token, secret


def find_token(secret: str) -> ApiToken | None:
    return ApiToken.objects.select_related("user").filter(digest=_digest(secret), user__is_active=True).first()
