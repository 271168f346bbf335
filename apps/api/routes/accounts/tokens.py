"""Personal and robot tokens."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts import queries, tokens
from apps.accounts.models import ApiToken, Scope
from apps.api.base import Route


class NewRobotTokenSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=100)
    scope = serializers.ChoiceField(Scope.choices, default=Scope.WRITE.value)
    expires_at = serializers.DateTimeField(
        required=False,
        allow_null=True,
        help_text="Null: never. Left out: in 90 days, or with the token of this request if that is sooner.",
    )


class NewTokenSerializer(NewRobotTokenSerializer):
    team = serializers.CharField(max_length=63, required=False, allow_null=True, help_text="Only this team.")


class TokenSerializer(serializers.Serializer[ApiToken]):
    id = serializers.IntegerField()
    name = serializers.CharField()
    user = serializers.CharField()
    scope = serializers.ChoiceField(Scope.choices)
    team = serializers.CharField(allow_null=True)
    created_by = serializers.CharField()
    created_at = serializers.DateTimeField()
    expires_at = serializers.DateTimeField(allow_null=True)
    last_used_at = serializers.DateTimeField(allow_null=True)


class CreatedTokenSerializer(TokenSerializer):
    secret = serializers.CharField(help_text="Shown only this once.")


class TokenMaker(Route):
    def created(self, **values: Any) -> Response:
        values.setdefault("expires_at", tokens.default_expiry(self.user))
        token, secret = tokens.create_token(actor=self.user, **values)
        return Response({**TokenSerializer(token).data, "secret": secret}, status=201)


class Tokens(TokenMaker):
    filter_backends = ()

    @extend_schema(responses=TokenSerializer(many=True), summary="List your tokens")
    def get(self, request: Request) -> Response:
        return self.page_of(queries.tokens_of(self.user, self.user), TokenSerializer)

    @extend_schema(request=NewTokenSerializer, responses={201: CreatedTokenSerializer}, summary="Make a token")
    def post(self, request: Request) -> Response:
        values = self.valid(NewTokenSerializer)
        return self.created(team=queries.chosen_team(self.user, values.pop("team", None)), **values)


class OneToken(Route):
    @extend_schema(responses={204: None}, summary="Revoke a token, and the tokens that it made")
    def delete(self, request: Request, id: int) -> Response:
        tokens.revoke_token(actor=self.user, token_id=id)
        return Response(status=204)


class UserTokens(Route):
    filter_backends = ()

    @extend_schema(responses=TokenSerializer(many=True), summary="List a person's tokens (site admins)")
    def get(self, request: Request, username: str) -> Response:
        return self.page_of(queries.tokens_of(self.user, queries.get_person(self.user, username)), TokenSerializer)


class RobotTokens(TokenMaker):
    filter_backends = ()

    @extend_schema(responses=TokenSerializer(many=True), summary="List a robot's tokens (owners)")
    def get(self, request: Request, team: str, name: str) -> Response:
        robot = queries.get_robot(queries.get_team(self.user, team), name)
        return self.page_of(queries.robot_tokens(self.user, robot), TokenSerializer)

    @extend_schema(
        request=NewRobotTokenSerializer,
        responses={201: CreatedTokenSerializer},
        summary="Make a token for a robot (owners)",
    )
    def post(self, request: Request, team: str, name: str) -> Response:
        robot = queries.get_robot(queries.get_team(self.user, team), name)
        return self.created(robot=robot, **self.valid(NewRobotTokenSerializer))


urlpatterns = [
    path("tokens/", Tokens.as_view(), name="tokens"),
    path("tokens/<int:id>/", OneToken.as_view(), name="token"),
    path("users/<str:username>/tokens/", UserTokens.as_view(), name="user-tokens"),
    path("teams/<str:team>/robots/<str:name>/tokens/", RobotTokens.as_view(), name="robot-tokens"),
]
