"""Making and changing people. Teams, invitations, passwords, tokens and single sign-on have modules of their own."""

from django.conf import settings
from django.db import IntegrityError, transaction

from apps.accounts.access import require_admin, require_whole_account
from apps.accounts.models import Invitation, PasswordLink, User
from apps.accounts.passwords import check_strength, generated_password
from apps.accounts.tokens import revoke_all
from apps.audit.actions import SHELL, record
from controlplane.domain.errors import Conflict, Forbidden, InvalidInput, Problem
from controlplane.domain.names import check_username


def ensure_first_admin() -> str | None:
    """Makes the user `admin` if there is no user at all. Returns the password only if it had to generate one."""
    if User.objects.exists():
        return None
    password = settings.FIRST_ADMIN_PASSWORD or generated_password()
    try:
        check_strength(password, User(username="admin"))
    except InvalidInput as error:
        raise InvalidInput.at("MODELWARD_ADMIN_PASSWORD", f"{error.problems[0].message} Choose another.") from None
    try:
        with transaction.atomic():
            record(SHELL, "user.created", User.objects.create_superuser("admin", password=password), is_admin=True)
    except IntegrityError:
        # Another process, started at the same time, was first.
        return None
    return None if settings.FIRST_ADMIN_PASSWORD else password


def add_person(username: str, email: str, password: str | None = None) -> User:
    """The caller authorises and records it."""
    check_username(username)
    if password is not None:
        check_strength(password, User(username=username, email=email))
    try:
        with transaction.atomic():
            return User.objects.create_user(username, email, password)
    except IntegrityError:
        taken = Problem("This name is taken. Choose another.", "username")
        raise Conflict(str(taken), code="name_taken", problems=[taken]) from None


@transaction.atomic
def create_user(*, actor: User, username: str, email: str = "") -> User:
    """The new user cannot sign in until they have used a password link."""
    require_admin(actor)
    user = add_person(username, email)
    record(actor, "user.created", user)
    return user


@transaction.atomic
def update_user(
    *, actor: User, user: User, email: str | None = None, is_admin: bool | None = None, is_active: bool | None = None
) -> User:
    require_admin(actor)
    # Locked, so that two admins cannot remove each other at the same moment.
    admins = list(User.objects.select_for_update(no_key=True).filter(is_superuser=True, is_active=True).order_by("pk"))
    if admins == [user] and False in (is_admin, is_active):
        raise Conflict(f"{user} is the last site admin. Make someone else an admin first.", code="last_admin")
    user.refresh_from_db()
    wanted = {"email": email, "is_superuser": is_admin, "is_active": is_active}
    changed = {field: value for field, value in wanted.items() if value not in (None, getattr(user, field))}
    User.objects.filter(pk=user.pk).update(**changed)
    if "email" in changed:
        record(actor, "user.email_changed", user, email={"from": user.email, "to": email})
    if "is_superuser" in changed:
        record(actor, "user.promoted" if is_admin else "user.demoted", user)
    if "is_active" in changed:
        record(actor, "user.activated" if is_active else "user.deactivated", user)
        if not is_active:
            _end_access(actor, user)
    user.refresh_from_db()
    return user


def _end_access(actor: User, user: User) -> None:
    """So that activating the user again revives nothing that may have leaked."""
    User.objects.filter(pk=user.pk).update(session_epoch=user.session_epoch + 1)
    revoke_all(actor, user.tokens.all())
    user.password_links.all().delete()
    PasswordLink.objects.filter(created_by=user).delete()
    Invitation.objects.filter(created_by=user).delete()


@transaction.atomic
def set_own_email(*, actor: User, email: str) -> None:
    require_whole_account(actor)
    if actor.is_robot or actor.uses_oidc:
        raise Forbidden("Only people who sign in with a password set their address here.")
    if email != actor.email:
        record(actor, "user.email_changed", actor, email={"from": actor.email, "to": email})
        actor.email = email
        actor.save(update_fields=["email"])
