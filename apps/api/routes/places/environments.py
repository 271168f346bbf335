"""Environments and their freezes."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from django.utils import timezone
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.models import Team
from apps.api.routes.places.base import PlaceRoute
from apps.api.routes.places.fields import ByName, Exact
from apps.clusters import actions, queries
from apps.clusters.models import Environment
from controlplane.domain.freezes import WEEKDAYS, Schedule


class FrozenSerializer(serializers.Serializer[Any]):
    reason = serializers.CharField()
    until = serializers.DateTimeField()


def _number(name: str, **options: Any) -> serializers.IntegerField:
    least, most = Environment.LIMITS[name]
    return serializers.IntegerField(min_value=least, max_value=most, required=False, **options)


class EnvironmentSerializer(Exact):
    """A stage such as staging or production, with what a change needs before it may land there."""

    name = serializers.CharField(max_length=63)
    approvals_required = _number("approvals_required")
    approval_expiry_hours = _number("approval_expiry_hours", allow_null=True)
    second_team = ByName(queryset=Team.objects.all(), required=False, allow_null=True)
    second_team_above_gpus = _number("second_team_above_gpus", allow_null=True)
    emergency_role = serializers.ChoiceField(Environment.EMERGENCY_ROLES, required=False, allow_blank=True)
    rollback_without_approval = serializers.BooleanField(
        required=False, help_text="Going back to a service's last healthy revision needs no new approval."
    )
    follows = ByName(
        queryset=Environment.objects.all(), required=False, allow_null=True, help_text="The environment before it."
    )
    requires_pass = serializers.BooleanField(
        required=False, help_text="New content waits until it has passed verification in the environment before."
    )
    verification = serializers.DictField(
        required=False, allow_null=True, help_text="What every release here must show, as a document's section."
    )
    frozen = serializers.SerializerMethodField()

    @extend_schema_field(FrozenSerializer(allow_null=True))
    def get_frozen(self, environment: Environment) -> dict[str, Any] | None:
        found = queries.frozen_until(environment, timezone.now())
        return FrozenSerializer({"reason": found[0].reason, "until": found[1]}).data if found else None


class _Moment(serializers.DateTimeField):
    def enforce_timezone(self, value: datetime) -> datetime:
        """One with no offset stays so: it is read in the freeze's zone."""
        return value


@extend_schema_field({"type": "string", "pattern": "^([01][0-9]|2[0-3]):[0-5][0-9]$"})
class _Clock(serializers.TimeField):
    default_error_messages = {"invalid": "Give a time from 00:00 to 23:59."}

    def __init__(self) -> None:
        super().__init__(format="%H:%M", input_formats=["%H:%M", "%H:%M:%S"], required=False, allow_null=True)


class FreezeSerializer(Exact):
    """Once, from starts_at to ends_at; or from start_time on each of the weekdays to the next end_time."""

    id = serializers.IntegerField(read_only=True)
    reason = serializers.CharField(max_length=200)
    time_zone = serializers.CharField(required=False, help_text="Such as Asia/Tokyo. Default: UTC.")
    starts_at = _Moment(required=False, allow_null=True, help_text="With no offset, it is read in time_zone.")
    ends_at = _Moment(required=False, allow_null=True)
    weekdays = serializers.ListField(child=serializers.ChoiceField(WEEKDAYS), required=False, max_length=7)
    start_time = _Clock()
    end_time = _Clock()
    created_by = serializers.CharField(read_only=True)


class Environments(PlaceRoute):
    @extend_schema(operation_id="environments_list", responses=EnvironmentSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List environments."""
        return self.page_of(queries.visible_environments(self.user), EnvironmentSerializer)

    @extend_schema(request=EnvironmentSerializer, responses={201: EnvironmentSerializer})
    def post(self, request: Request) -> Response:
        """Create an environment (site admins)."""
        created = actions.create_environment(actor=self.user, **self.settings_in(EnvironmentSerializer))
        return Response(EnvironmentSerializer(created).data, status=201)


class OneEnvironment(PlaceRoute):
    @extend_schema(responses=EnvironmentSerializer)
    def get(self, request: Request, environment: str) -> Response:
        """Read an environment's rules."""
        return Response(EnvironmentSerializer(queries.get_environment(self.user, environment)).data)

    @extend_schema(request=EnvironmentSerializer, responses=EnvironmentSerializer)
    def patch(self, request: Request, environment: str) -> Response:
        """Edit an environment's rules (site admins)."""
        found = queries.get_environment(self.user, environment)
        actions.update_environment(actor=self.user, environment=found, **self.settings_in(EnvironmentSerializer, found))
        return Response(EnvironmentSerializer(found).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, environment: str) -> Response:
        """Remove an environment (site admins)."""
        actions.remove_environment(actor=self.user, environment=queries.get_environment(self.user, environment))
        return Response(status=204)


class Freezes(PlaceRoute):
    @extend_schema(operation_id="environments_freezes_list", responses=FreezeSerializer(many=True))
    def get(self, request: Request, environment: str) -> Response:
        """List an environment's freezes."""
        freezes = queries.get_environment(self.user, environment).freezes.select_related("created_by")
        return self.page_of(freezes, FreezeSerializer)

    @extend_schema(request=FreezeSerializer, responses={201: FreezeSerializer})
    def post(self, request: Request, environment: str) -> Response:
        """Add a freeze (site admins)."""
        found = queries.get_environment(self.user, environment)
        values = self.settings_in(FreezeSerializer)
        reason = values.pop("reason")
        freeze = actions.add_freeze(actor=self.user, environment=found, reason=reason, schedule=Schedule(**values))
        return Response(FreezeSerializer(freeze).data, status=201)


class OneFreeze(PlaceRoute):
    @extend_schema(responses=FreezeSerializer)
    def get(self, request: Request, environment: str, freeze_id: int) -> Response:
        """Read a freeze."""
        return Response(FreezeSerializer(queries.get_freeze(self.user, environment, freeze_id)).data)

    @extend_schema(request=FreezeSerializer, responses=FreezeSerializer)
    def patch(self, request: Request, environment: str, freeze_id: int) -> Response:
        """Edit a freeze (site admins)."""
        freeze = queries.get_freeze(self.user, environment, freeze_id)
        values = self.settings_in(FreezeSerializer, freeze)
        reason = values.pop("reason", freeze.reason)
        actions.update_freeze(
            actor=self.user, freeze=freeze, reason=reason, schedule=replace(freeze.schedule, **values)
        )
        return Response(FreezeSerializer(freeze).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, environment: str, freeze_id: int) -> Response:
        """Remove a freeze (site admins)."""
        actions.remove_freeze(actor=self.user, freeze=queries.get_freeze(self.user, environment, freeze_id))
        return Response(status=204)
