"""The shapes of people and teams, which several routes share."""

from typing import Any

from rest_framework import serializers

from apps.accounts.models import Role, Team, User
from apps.accounts.passwords import MAX_LENGTH


def password_field() -> serializers.CharField:
    return serializers.CharField(max_length=MAX_LENGTH, trim_whitespace=False, write_only=True)


def email_field() -> serializers.EmailField:
    return serializers.EmailField(max_length=254, allow_blank=True, required=False)


class TeamSerializer(serializers.Serializer[Team]):
    name = serializers.CharField(max_length=63)
    member_count = serializers.IntegerField(read_only=True)


class TeamRoleSerializer(serializers.Serializer[Any]):
    team = serializers.CharField()
    role = serializers.ChoiceField(Role.choices)
    from_groups = serializers.BooleanField()


class UserSerializer(serializers.Serializer[User]):
    username = serializers.CharField()
    email = serializers.CharField(allow_blank=True)
    is_admin = serializers.BooleanField(source="is_superuser")
    is_active = serializers.BooleanField()
    is_robot = serializers.BooleanField()
    uses_oidc = serializers.BooleanField()
    last_login = serializers.DateTimeField(allow_null=True)
    teams = TeamRoleSerializer(source="memberships", many=True)


class NewUserSerializer(serializers.Serializer[Any]):
    username = serializers.CharField(max_length=64)
    email = email_field()
