"""Scaling, stopping, starting and restarting a service, and doing one thing to many."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.base import Route
from apps.api.routes.changes.answers import PROPOSED, proposal_answer
from apps.api.routes.changes.bodies import HeaderSerializer
from apps.api.routes.drift import HoldSerializer
from apps.changes.requests import Operation
from apps.configs.queries import MOST_AT_ONCE, get_editable_service
from apps.releases import operating
from controlplane.domain.json_types import JsonObject
from controlplane.domain.layers.stack import SPLIT_ROLES
from controlplane.domain.spec.role import MAX_REPLICAS

_KEY = OpenApiParameter("Idempotency-Key", str, "header", description="The same key gives the same change.")


def _count(least: int, help_text: str) -> serializers.IntegerField:
    return serializers.IntegerField(required=False, min_value=least, max_value=MAX_REPLICAS, help_text=help_text)


class SizeSerializer(serializers.Serializer[Any]):
    replicas = _count(0, "For a fixed size.")
    min_replicas = _count(1, "For an autoscaled role.")
    max_replicas = _count(1, "For an autoscaled role.")


class ScaleSerializer(SizeSerializer):
    """The numbers themselves for a service with one role. Otherwise those of `prefill`, `decode` or both."""

    prefill = SizeSerializer(required=False)
    decode = SizeSerializer(required=False)


class PickedSerializer(serializers.Serializer[Any]):
    services = serializers.ListField(
        child=serializers.IntegerField(),
        min_length=1,
        max_length=MOST_AT_ONCE,
        help_text="Their ids. If one is refused, nothing is done to any.",
    )


class PickedHoldSerializer(PickedSerializer, HoldSerializer):
    pass


class _Operate(Route):
    operation = Operation.SCALE

    def propose(self, services: list[int], sizes: dict[str, JsonObject] | None = None) -> Response:
        key = self.valid(HeaderSerializer, {"idempotency_key": self.request.headers.get("Idempotency-Key", "")})
        proposal = operating.operate(actor=self.user, operation=self.operation, services=services, sizes=sizes, **key)
        return proposal_answer(self.user, proposal)


class Scale(_Operate):
    @extend_schema(request=ScaleSerializer, parameters=[_KEY], responses=PROPOSED)
    def post(self, request: Request, id: int) -> Response:
        """Propose another size."""
        service, body = get_editable_service(self.user, id), self.valid(ScaleSerializer)
        sizes = {role: dict(body.pop(role)) for role in SPLIT_ROLES if role in body}
        return self.propose([service.pk], sizes | ({"server": body} if body else {}))


class OperateOne(_Operate):
    @extend_schema(request=None, parameters=[_KEY], responses=PROPOSED)
    def post(self, request: Request, id: int) -> Response:
        """Propose it. `stop` scales to zero, `start` goes back to the size before, and `restart` replaces the pods."""
        return self.propose([get_editable_service(self.user, id).pk])


class OperateMany(_Operate):
    @extend_schema(request=PickedSerializer, parameters=[_KEY], responses=PROPOSED)
    def post(self, request: Request) -> Response:
        """Propose one change with an item for each service. `upgrade` moves to the latest preset and defaults."""
        return self.propose(self.valid(PickedSerializer)["services"])


class RevertMany(Route):
    @extend_schema(request=PickedSerializer, responses={202: None})
    def post(self, request: Request) -> Response:
        """Put back the approved objects of each service."""
        operating.revert_drift(actor=self.user, **self.valid(PickedSerializer))
        return Response(status=202)


class HoldMany(Route):
    @extend_schema(request=PickedHoldSerializer, responses={202: None})
    def post(self, request: Request) -> Response:
        """Keep healing, and notifications of drift, off each service."""
        operating.hold_drift(actor=self.user, **self.valid(PickedHoldSerializer))
        return Response(status=202)


urlpatterns = [
    path("services/<int:id>/scale/", Scale.as_view()),
    *(path(f"services/<int:id>/{each}/", OperateOne.as_view(operation=each)) for each in operating.ON_ONE),
    *(path(f"services/bulk/{each}/", OperateMany.as_view(operation=each)) for each in operating.ON_MANY),
    path("services/bulk/drift/revert/", RevertMany.as_view()),
    path("services/bulk/drift/hold/", HoldMany.as_view()),
]
