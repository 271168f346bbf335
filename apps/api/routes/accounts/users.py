"""One's own account, and everyone's for site admins."""

from typing import Any

from django.contrib.auth import update_session_auth_hash
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts import actions, identities, passwords, queries
from apps.accounts.access import require_admin
from apps.accounts.models import GroupMapping, Role, User
from apps.api.base import Route
from apps.api.routes.accounts.serializers import (
    NewUserSerializer,
    TeamRoleSerializer,
    UserSerializer,
    email_field,
    password_field,
)
from apps.api.routes.accounts.tokens import TokenSerializer


class MeSerializer(UserSerializer):
    teams = TeamRoleSerializer(source="*", many=True)
    token = TokenSerializer(allow_null=True, help_text="The token of this request.")

    def to_representation(self, instance: User) -> dict[str, Any]:
        return {
            **UserSerializer(instance).data,
            "teams": TeamRoleSerializer(queries.memberships_of(instance), many=True).data,
            "token": TokenSerializer(instance.token).data if instance.token else None,
        }


class OwnEmailSerializer(serializers.Serializer[Any]):
    email = email_field()


class UserChangeSerializer(OwnEmailSerializer):
    is_admin = serializers.BooleanField(required=False)
    is_active = serializers.BooleanField(required=False)


class PasswordChangeSerializer(serializers.Serializer[Any]):
    current_password = password_field()
    new_password = password_field()


class GroupMappingSerializer(serializers.Serializer[GroupMapping]):
    id = serializers.IntegerField(read_only=True)
    group = serializers.CharField(max_length=255)
    team = serializers.CharField(max_length=63)
    role = serializers.ChoiceField(Role.choices)


class Me(Route):
    @extend_schema(responses=MeSerializer, summary="Who is asking, and in which teams")
    def get(self, request: Request) -> Response:
        return Response(MeSerializer(self.user).data)

    @extend_schema(request=OwnEmailSerializer, responses=MeSerializer, summary="Set your e-mail address")
    def patch(self, request: Request) -> Response:
        actions.set_own_email(actor=self.user, email=self.valid(OwnEmailSerializer).get("email", self.user.email))
        return self.get(request)


class MyPassword(Route):
    @extend_schema(request=PasswordChangeSerializer, responses={204: None}, summary="Change your password")
    def post(self, request: Request) -> Response:
        passwords.change_password(actor=self.user, request=request._request, **self.valid(PasswordChangeSerializer))
        if self.user.token is None:
            update_session_auth_hash(request, self.user)
        return Response(status=204)


class Users(Route):
    filter_backends = ()

    @extend_schema(
        parameters=[OpenApiParameter("search", description="Part of a name or an address.")],
        responses=UserSerializer(many=True),
        summary="List people (site admins)",
    )
    def get(self, request: Request) -> Response:
        return self.page_of(queries.all_people(self.user, request.query_params.get("search", "")), UserSerializer)

    @extend_schema(request=NewUserSerializer, responses={201: UserSerializer}, summary="Add a person (site admins)")
    def post(self, request: Request) -> Response:
        require_admin(self.user)
        user = actions.create_user(actor=self.user, **self.valid(NewUserSerializer))
        return Response(UserSerializer(user).data, status=201)


class OneUser(Route):
    @extend_schema(responses=UserSerializer, summary="Read a person (site admins)")
    def get(self, request: Request, username: str) -> Response:
        return Response(UserSerializer(queries.get_person(self.user, username)).data)

    @extend_schema(request=UserChangeSerializer, responses=UserSerializer, summary="Change a person (site admins)")
    def patch(self, request: Request, username: str) -> Response:
        user = queries.get_person(self.user, username)
        actions.update_user(actor=self.user, user=user, **self.valid(UserChangeSerializer))
        return Response(UserSerializer(user).data)


class GroupMappings(Route):
    filter_backends = ()

    @extend_schema(responses=GroupMappingSerializer(many=True), summary="List group mappings (site admins)")
    def get(self, request: Request) -> Response:
        return self.page_of(queries.group_mappings(self.user), GroupMappingSerializer)

    @extend_schema(
        request=GroupMappingSerializer,
        responses={201: GroupMappingSerializer},
        summary="Give a group of the identity provider a role in a team (site admins)",
    )
    def post(self, request: Request) -> Response:
        require_admin(self.user)
        values = self.valid(GroupMappingSerializer)
        values["team"] = queries.chosen_team(self.user, values["team"])
        return Response(GroupMappingSerializer(identities.map_group(actor=self.user, **values)).data, status=201)


class OneGroupMapping(Route):
    @extend_schema(responses={204: None}, summary="Remove a mapping and the roles that it gave (site admins)")
    def delete(self, request: Request, id: int) -> Response:
        identities.unmap_group(actor=self.user, mapping_id=id)
        return Response(status=204)


urlpatterns = [
    path("me/", Me.as_view(), name="me"),
    path("me/password/", MyPassword.as_view(), name="my-password"),
    path("users/", Users.as_view(), name="users"),
    path("users/<str:username>/", OneUser.as_view(), name="user"),
    path("group-mappings/", GroupMappings.as_view(), name="group-mappings"),
    path("group-mappings/<int:id>/", OneGroupMapping.as_view(), name="group-mapping"),
]
