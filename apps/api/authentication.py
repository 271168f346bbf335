"""Signing in to the API with `Authorization: Bearer TOKEN`."""

from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request

from apps.accounts.models import ApiToken, Scope, User
from apps.accounts.tokens import bearer_of, find_token
from controlplane.domain.errors import Forbidden


class BearerAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, ApiToken] | None:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        token = find_token(secret.strip())
        if token is None:
            raise AuthenticationFailed("This token is unknown, revoked or expired.")
        # Checked here, and not in a permission class, so that no view can leave it out.
        if token.scope != Scope.WRITE and request.method not in SAFE_METHODS:
            raise Forbidden("This token may only read. Use one with the scope write.", code="read_only_token")
        return bearer_of(token), token

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"
