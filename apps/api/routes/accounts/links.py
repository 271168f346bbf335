"""One-time links: invitations and password links. Using one needs its secret, and no other login."""

from typing import Any

from django.conf import settings
from django.urls import path, reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts import invitations, passwords, queries
from apps.accounts.models import Invitation, Role
from apps.api.base import Route
from apps.api.routes.accounts.serializers import NewUserSerializer, TeamSerializer, UserSerializer, password_field


class InvitationSerializer(serializers.Serializer[Invitation]):
    id = serializers.IntegerField(read_only=True)
    role = serializers.ChoiceField(Role.choices)
    note = serializers.CharField(max_length=100, allow_blank=True, required=False, help_text="Whom it is for.")
    created_by = serializers.CharField(read_only=True)
    expires_at = serializers.DateTimeField(read_only=True)


class OneTimeLinkSerializer(serializers.Serializer[Any]):
    url = serializers.CharField(help_text="The page to pass on. Shown only this once.")
    secret = serializers.CharField(help_text="The same link, for use over REST.")
    expires_at = serializers.DateTimeField()


class CreatedInvitationSerializer(InvitationSerializer, OneTimeLinkSerializer):
    pass


class LinkSecretSerializer(serializers.Serializer[Any]):
    secret = serializers.CharField(max_length=100)


class PasswordResetSerializer(LinkSecretSerializer):
    new_password = password_field()


class SignUpSerializer(PasswordResetSerializer, NewUserSerializer):
    pass


def _link(page: str, secret: str) -> dict[str, str]:
    return {"url": settings.PUBLIC_URL + reverse(page, args=[secret]), "secret": secret}


class Invitations(Route):
    filter_backends = ()

    @extend_schema(responses=InvitationSerializer(many=True), summary="List a team's open invitations (owners)")
    def get(self, request: Request, team: str) -> Response:
        found = queries.get_team(self.user, team)
        return self.page_of(queries.open_invitations(self.user, found), InvitationSerializer)

    @extend_schema(
        request=InvitationSerializer, responses={201: CreatedInvitationSerializer}, summary="Invite someone (owners)"
    )
    def post(self, request: Request, team: str) -> Response:
        found = queries.get_team(self.user, team)
        invitation, secret = invitations.invite(actor=self.user, team=found, **self.valid(InvitationSerializer))
        return Response({**InvitationSerializer(invitation).data, **_link("join", secret)}, status=201)


class OneInvitation(Route):
    @extend_schema(responses={204: None}, summary="Revoke an invitation (owners)")
    def delete(self, request: Request, team: str, id: int) -> Response:
        invitations.revoke_invitation(actor=self.user, team=queries.get_team(self.user, team), invitation_id=id)
        return Response(status=204)


class AcceptInvitation(Route):
    @extend_schema(request=LinkSecretSerializer, responses=TeamSerializer, summary="Join a team with your account")
    def post(self, request: Request) -> Response:
        team = invitations.accept_invitation(actor=self.user, **self.valid(LinkSecretSerializer))
        return Response(TeamSerializer(queries.get_team(self.user, team.name)).data)


class SignUp(Route):
    permission_classes = [AllowAny]

    @extend_schema(request=SignUpSerializer, responses={201: UserSerializer}, summary="Join a team with a new account")
    def post(self, request: Request) -> Response:
        return Response(UserSerializer(invitations.sign_up(**self.valid(SignUpSerializer))).data, status=201)


class PasswordLinks(Route):
    @extend_schema(
        request=None, responses={201: OneTimeLinkSerializer}, summary="Make a person's password link (site admins)"
    )
    def post(self, request: Request, username: str) -> Response:
        link, secret = passwords.create_password_link(actor=self.user, user=queries.get_person(self.user, username))
        shown = {**_link("password-reset", secret), "expires_at": link.expires_at}
        return Response(OneTimeLinkSerializer(shown).data, status=201)


class PasswordReset(Route):
    permission_classes = [AllowAny]

    @extend_schema(request=PasswordResetSerializer, responses={204: None}, summary="Set a password by a link")
    def post(self, request: Request) -> Response:
        passwords.reset_password(**self.valid(PasswordResetSerializer))
        return Response(status=204)


urlpatterns = [
    path("teams/<str:team>/invitations/", Invitations.as_view(), name="invitations"),
    path("teams/<str:team>/invitations/<int:id>/", OneInvitation.as_view(), name="invitation"),
    path("invitations/accept/", AcceptInvitation.as_view(), name="invitation-accept"),
    path("invitations/sign-up/", SignUp.as_view(), name="invitation-sign-up"),
    path("users/<str:username>/password-link/", PasswordLinks.as_view(), name="password-link"),
    path("password-reset/", PasswordReset.as_view(), name="password-reset"),
]
