"""Teams, their members and their robots."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts import queries, teams
from apps.accounts.access import require_admin
from apps.accounts.models import ROBOT_ROLES, Membership, Role
from apps.api.base import Route
from apps.api.routes.accounts.serializers import TeamSerializer


class MemberSerializer(serializers.Serializer[Membership]):
    username = serializers.CharField(source="user.username", read_only=True)
    role = serializers.ChoiceField(Role.choices)
    is_active = serializers.BooleanField(source="user.is_active", read_only=True)
    from_groups = serializers.BooleanField(read_only=True)


class RobotSerializer(serializers.Serializer[Membership]):
    name = serializers.CharField(source="user.short_name", read_only=True)
    username = serializers.CharField(source="user.username", read_only=True)
    role = serializers.ChoiceField([role.value for role in ROBOT_ROLES])


class Teams(Route):
    filter_backends = ()

    @extend_schema(responses=TeamSerializer(many=True), summary="List your teams")
    def get(self, request: Request) -> Response:
        return self.page_of(queries.visible_teams(self.user), TeamSerializer)

    @extend_schema(request=TeamSerializer, responses={201: TeamSerializer}, summary="Add a team (site admins)")
    def post(self, request: Request) -> Response:
        require_admin(self.user)
        team = teams.create_team(actor=self.user, **self.valid(TeamSerializer))
        return Response(TeamSerializer(queries.get_team(self.user, team.name)).data, status=201)


class OneTeam(Route):
    @extend_schema(responses=TeamSerializer, summary="Read a team")
    def get(self, request: Request, team: str) -> Response:
        return Response(TeamSerializer(queries.get_team(self.user, team)).data)

    @extend_schema(responses={204: None}, summary="Delete a team that owns nothing (site admins)")
    def delete(self, request: Request, team: str) -> Response:
        teams.delete_team(actor=self.user, team=queries.get_team(self.user, team))
        return Response(status=204)


class Members(Route):
    filter_backends = ()

    @extend_schema(responses=MemberSerializer(many=True), summary="List a team's people")
    def get(self, request: Request, team: str) -> Response:
        return self.page_of(queries.members_of(queries.get_team(self.user, team)), MemberSerializer)


class OneMember(Route):
    @extend_schema(
        request=MemberSerializer,
        responses=MemberSerializer,
        summary="Set a member's role (owners), or add a person to the team (site admins)",
    )
    def put(self, request: Request, team: str, username: str) -> Response:
        found = queries.get_team(self.user, team)
        member = teams.set_member(actor=self.user, team=found, username=username, **self.valid(MemberSerializer))
        return Response(MemberSerializer(member).data)

    @extend_schema(responses={204: None}, summary="Remove a member (owners)")
    def delete(self, request: Request, team: str, username: str) -> Response:
        teams.remove_member(actor=self.user, team=queries.get_team(self.user, team), username=username)
        return Response(status=204)


class Robots(Route):
    filter_backends = ()

    @extend_schema(responses=RobotSerializer(many=True), summary="List a team's robots")
    def get(self, request: Request, team: str) -> Response:
        return self.page_of(queries.robots_of(queries.get_team(self.user, team)), RobotSerializer)


class OneRobot(Route):
    @extend_schema(request=RobotSerializer, responses=RobotSerializer, summary="Add a robot, or set its role (owners)")
    def put(self, request: Request, team: str, name: str) -> Response:
        found = queries.get_team(self.user, team)
        robot = teams.set_robot(actor=self.user, team=found, name=name, **self.valid(RobotSerializer))
        return Response(RobotSerializer(robot).data)

    @extend_schema(responses={204: None}, summary="Remove a robot and revoke its tokens (owners)")
    def delete(self, request: Request, team: str, name: str) -> Response:
        teams.remove_robot(actor=self.user, team=queries.get_team(self.user, team), name=name)
        return Response(status=204)


urlpatterns = [
    path("teams/", Teams.as_view(), name="teams"),
    path("teams/<str:team>/", OneTeam.as_view(), name="team"),
    path("teams/<str:team>/members/", Members.as_view(), name="members"),
    path("teams/<str:team>/members/<str:username>/", OneMember.as_view(), name="member"),
    path("teams/<str:team>/robots/", Robots.as_view(), name="robots"),
    path("teams/<str:team>/robots/<str:name>/", OneRobot.as_view(), name="robot"),
]
