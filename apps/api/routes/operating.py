"""Scaling, stopping, starting and restarting a service, and doing one thing to many."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.base import Route
from apps.api.routes.changes.answers import PROPOSED, change_answer, proposal_answer
from apps.api.routes.changes.bodies import IDEMPOTENCY_KEY, DryRunSerializer, idempotency_key_in
from apps.api.routes.drift import HoldSerializer
from apps.api.routes.places.fields import Exact
from apps.changes.planning import make_plan
from apps.changes.requests import Operation
from apps.configs.queries import MOST_AT_ONCE, get_editable_service
from apps.releases import operating
from controlplane.domain.json_types import JsonObject
from controlplane.domain.layers.stack import SPLIT_ROLES
from controlplane.domain.spec.role import MAX_REPLICAS

_OPTIONS: list[Any] = [DryRunSerializer, IDEMPOTENCY_KEY]


def _count(least: int, help_text: str) -> serializers.IntegerField:
    return serializers.IntegerField(required=False, min_value=least, max_value=MAX_REPLICAS, help_text=help_text)


class SizeSerializer(Exact):
    replicas = _count(0, "For a fixed size.")
    min_replicas = _count(1, "For an autoscaled role.")
    max_replicas = _count(1, "For an autoscaled role.")


class ScaleSerializer(SizeSerializer):
    """The numbers themselves for a service with one role. Otherwise those of `prefill`, `decode` or both."""

    prefill = SizeSerializer(required=False)
    decode = SizeSerializer(required=False)


class PickedSerializer(Exact):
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
    has_dry_run = True

    def propose(self, services: list[int], sizes: dict[str, JsonObject] | None = None) -> Response:
        if self.valid(DryRunSerializer, self.request.query_params)["dry_run"]:
            wanted = operating.operation_on(services, self.operation, sizes)
            return change_answer(self.user, make_plan(self.user, wanted))
        proposal = operating.operate(
            actor=self.user,
            operation=self.operation,
            services=services,
            sizes=sizes,
            idempotency_key=idempotency_key_in(self.request),
        )
        return proposal_answer(self.user, proposal)


class Scale(_Operate):
    @extend_schema(request=ScaleSerializer, parameters=_OPTIONS, responses=PROPOSED)
    def post(self, request: Request, id: int) -> Response:
        """Propose another size."""
        service, body = get_editable_service(self.user, id), self.valid(ScaleSerializer)
        sizes = {role: dict(body.pop(role)) for role in SPLIT_ROLES if role in body}
        return self.propose([service.pk], sizes | ({"server": body} if body else {}))


class OperateOne(_Operate):
    @extend_schema(request=None, parameters=_OPTIONS, responses=PROPOSED)
    def post(self, request: Request, id: int) -> Response:
        """Propose a stop, start or restart. A stop scales to zero, and a start goes back to the size before."""
        service = get_editable_service(self.user, id)
        self.valid(Exact)
        return self.propose([service.pk])


class OperateMany(_Operate):
    @extend_schema(request=PickedSerializer, parameters=_OPTIONS, responses=PROPOSED)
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
