"""Signing in through OpenID Connect. django-allauth speaks the protocol; `accounts.identities` says who that is."""

import logging
from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers.openid_connect import views as protocol
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_GET, require_POST

from apps.accounts import identities, logins
from apps.audit.actions import ANONYMOUS, record
from apps.dashboard.pages.accounts.doorway import next_page
from controlplane.domain.claims import read_claims
from controlplane.domain.errors import ModelwardError, NotFound
from controlplane.domain.plain_text import shortened
from controlplane.domain.redaction import redact_text

logger = logging.getLogger(__name__)

PROVIDER_ID = "oidc"
# What allauth lets through when a provider is down, or answers with something else than OpenID Connect.
_PROVIDER_FAULTS = (OSError, KeyError, TypeError, ValueError, AttributeError)


class Adapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    """Ends allauth's flow once the token is verified, so that none of its sign-up or linking pages is needed."""

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> NoReturn:
        said, invitation = sociallogin.account.extra_data, sociallogin.state.get("data") or ""
        try:
            claims = read_claims(said.get("id_token", {}), said.get("userinfo", {}), settings.OIDC_GROUPS_CLAIM)
            user = identities.user_for(claims, invitation)
        except ModelwardError as error:
            target = shortened(sociallogin.account.uid, 255)
            record(
                ANONYMOUS, "login.failed", target, method="oidc", address=logins.address_of(request), why=error.detail
            )
            raise ImmediateHttpResponse(_refused(request, error.detail)) from None
        logins.start_session(request, user, method="oidc")
        raise ImmediateHttpResponse(HttpResponseRedirect(sociallogin.state["next"]))

    def on_authentication_error(
        self, request: HttpRequest, provider: object, error: object = None, exception: Any = None, **others: Any
    ) -> NoReturn:
        if exception:
            raise ImmediateHttpResponse(_failed(request, exception))
        raise ImmediateHttpResponse(_refused(request, "The sign-in was cancelled, refused or too slow. Try again."))


def _refused(request: HttpRequest, reason: str) -> HttpResponse:
    messages.error(request, reason)
    return redirect("login")


def _failed(request: HttpRequest, error: BaseException) -> HttpResponse:
    cause = shortened(redact_text(repr(error.__cause__ or error)), 500)
    logger.warning("Single sign-on failed. Check the MODELWARD_OIDC_* settings. cause=%s", cause)
    record(ANONYMOUS, "login.failed", "(unknown user)", method="oidc", address=logins.address_of(request))
    return _refused(request, "The identity provider gave no valid answer. Modelward's log has the cause.")


@login_not_required
@require_POST
def start(request: HttpRequest) -> HttpResponse:
    if not settings.OIDC_ISSUER:
        raise NotFound
    provider = Adapter(request).get_provider(request, PROVIDER_ID)
    invitation = request.POST.get("invitation", "")[:100]
    try:
        response: HttpResponse = provider.redirect(request, "login", next_url=next_page(request), data=invitation)
    except _PROVIDER_FAULTS as error:
        return _failed(request, error)
    return response


@login_not_required
@require_GET
def callback(request: HttpRequest, provider_id: str) -> HttpResponse:
    try:
        response: HttpResponse = protocol.callback(request, provider_id)
    except _PROVIDER_FAULTS as error:
        return _failed(request, error)
    return response


urlpatterns = [
    path("login/oidc/", start, name="oidc-login"),
    # allauth looks the address up by this name and argument.
    path("login/oidc/callback/", callback, {"provider_id": PROVIDER_ID}, name="openid_connect_callback"),
]
