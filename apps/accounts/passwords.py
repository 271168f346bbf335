"""Setting passwords: one's own, by a one-time link, or from the shell."""

import secrets
from datetime import timedelta

from axes.utils import reset as clear_lockouts
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone

from apps.accounts.access import require_admin, require_whole_account
from apps.accounts.bearer_secrets import digest_of, new_secret
from apps.accounts.logins import user_with_password
from apps.accounts.models import PasswordLink, User
from apps.audit.actions import SHELL, record
from controlplane.domain.errors import Conflict, Forbidden, InvalidInput, NotFound, Problem

LINK_LIFE = timedelta(hours=24)
MAX_LENGTH = 256


def generated_password() -> str:
    return secrets.token_urlsafe(18)


def check_strength(password: str, user: User) -> None:
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise InvalidInput.of(Problem(message, "new_password") for message in error.messages) from None


def change_password(*, actor: User, request: HttpRequest, current_password: str, new_password: str) -> None:
    """Ends the actor's other sessions."""
    require_whole_account(actor)
    _require_local(actor)
    if user_with_password(request, actor.username, current_password) is None:
        raise InvalidInput.at("current_password", "This is not your current password.")
    with transaction.atomic():
        _store(actor, new_password)
        record(actor, "password.changed", actor)


@transaction.atomic
def create_password_link(*, actor: User, user: User) -> tuple[PasswordLink, str]:
    """For site admins only: whoever holds the link becomes the user, so an owner could approve in a member's name."""
    require_admin(actor)
    if user == actor:
        raise Forbidden("Change your own password on your account page, which asks for the current one.")
    _require_local(user)
    if not user.is_active:
        raise Conflict(f"{user} is deactivated. Activate them first.")
    user.password_links.all().delete()
    secret = new_secret()
    link = user.password_links.create(digest=digest_of(secret), created_by=actor, expires_at=timezone.now() + LINK_LIFE)
    record(actor, "password.link_created", user)
    return link, secret


def open_password_link(secret: str) -> PasswordLink:
    """A link dies with its maker's right to make it."""
    link = PasswordLink.objects.filter(
        digest=digest_of(secret),
        expires_at__gt=timezone.now(),
        user__is_active=True,
        created_by__is_active=True,
        created_by__is_superuser=True,
    ).first()
    if link is None:
        raise spent_link()
    return link


@transaction.atomic
def reset_password(*, secret: str, new_password: str) -> User:
    link = open_password_link(secret)
    if not link.delete()[0]:
        raise spent_link()
    _store(link.user, new_password)
    record(link.user, "password.reset", link.user, link_from=link.created_by)
    return link.user


def spent_link() -> NotFound:
    return NotFound("This link was used, was revoked or has expired. Ask for a new one.")


@transaction.atomic
def recover_admin(username: str) -> str:
    """For whoever has the shell: makes `username` an active site admin, and returns their new password."""
    user = User.objects.filter(username=username).first() or User.objects.create_user(username)
    _require_local(user)
    user.is_active = user.is_superuser = True
    user.save(update_fields=["is_active", "is_superuser"])
    password = generated_password()
    _store(user, password)
    record(SHELL, "user.recovered", user)
    return password


def _require_local(user: User) -> None:
    if user.is_robot:
        raise Conflict("A robot has no password.")
    if user.uses_oidc:
        raise Conflict(f"{user} signs in through the identity provider, and has no password here.")


def _store(user: User, password: str) -> None:
    check_strength(password, user)
    user.set_password(password)
    user.save(update_fields=["password"])
    user.password_links.all().delete()
    clear_lockouts(username=user.username)
