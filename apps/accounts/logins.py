"""Signing in and out, with django-axes counting the failures in the database."""

from typing import Any

from axes.backends import AxesStandaloneBackend
from axes.handlers.proxy import AxesProxyHandler
from django.conf import settings
from django.contrib import auth
from django.contrib.auth.backends import ModelBackend
from django.http import HttpRequest, HttpResponse

from apps.accounts.models import User
from apps.audit.actions import ANONYMOUS, record
from controlplane.domain.errors import ModelwardError
from controlplane.domain.forwarding import client_address


class LockedOut(ModelwardError):
    code = "locked_out"
    status = 429

    def __init__(self) -> None:
        minutes = int(settings.AXES_COOLOFF_TIME.total_seconds() // 60)
        super().__init__(f"Too many wrong passwords. Wait {minutes} min, or ask a site admin for a password link.")


class PasswordBackend(ModelBackend, AxesStandaloneBackend):  # type: ignore[misc]
    """Django's password check, behind the lock-out, and closed to robots."""

    def authenticate(
        self, request: HttpRequest | None, username: str | None = None, password: str | None = None, **others: Any
    ) -> User | None:
        if request:
            AxesStandaloneBackend.authenticate(self, request, username, password)
        return super().authenticate(request, username, password)

    def user_can_authenticate(self, user: Any) -> bool:
        return bool(user.is_active and not user.is_robot)


def address_of(request: HttpRequest) -> str | None:
    forwarded_for = request.META.get("HTTP_X_FORWARDED_FOR", "")
    return client_address(request.META.get("REMOTE_ADDR", ""), forwarded_for, settings.TRUSTED_PROXIES)


def keep_response(request: HttpRequest, response: HttpResponse, credentials: object) -> HttpResponse:
    """Stands in for axes' own lock-out page: the view has answered already, as a page or as JSON."""
    return response


def user_with_password(request: HttpRequest, username: str, password: str) -> User | None:
    """Every check of a password comes here, so that each wrong guess is counted and recorded."""
    if not AxesProxyHandler.is_allowed(request, {"username": username}):
        # Not recorded: a locked-out client could otherwise fill the trail at no cost.
        raise LockedOut
    if user := auth.authenticate(request, username=username, password=password):
        return user
    # An unknown name is often a password typed into the wrong field.
    target = User.objects.filter(username=username).first() or "(unknown user)"
    record(ANONYMOUS, "login.failed", target, address=address_of(request))
    if getattr(request, "axes_locked_out", False):
        record(ANONYMOUS, "login.locked", target, address=address_of(request))
        raise LockedOut
    return None


def start_session(request: HttpRequest, user: User, *, method: str) -> None:
    auth.login(request, user)
    record(user, "login.succeeded", user, method=method, address=address_of(request))


def end_session(request: HttpRequest) -> None:
    if request.user.is_authenticated:
        record(request.user, "login.ended", request.user)
    auth.logout(request)
