"""Going back to an earlier revision."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.base import Route
from apps.api.routes.changes.answers import PROPOSED, change_answer, proposal_answer
from apps.api.routes.changes.bodies import DryRunSerializer, RevisionNumber
from apps.api.routes.places.fields import Exact
from apps.changes.models import Comment
from apps.changes.planning import make_plan
from apps.configs.comparing import Comparison, compare
from apps.configs.queries import get_editable_service, get_revision, get_service
from apps.releases import actions


class RollbackSerializer(Exact):
    revision = RevisionNumber()
    reason = serializers.CharField(
        max_length=Comment.MAX_LENGTH, default="", allow_blank=True, help_text="Kept as a comment."
    )
    emergency = serializers.BooleanField(
        default=False, help_text="Pass quorum and freeze. It takes a reason, and the environment's emergency role."
    )


class RevisionPairSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        return {"from": RevisionNumber(), "to": RevisionNumber(required=False, help_text="Default: the target.")}


class ComparisonSerializer(serializers.Serializer[Comparison]):
    summary = serializers.ListField(child=serializers.CharField())
    restarts = serializers.BooleanField(help_text="Whether going from one to the other replaces pods.")
    document_diff = serializers.CharField()
    diff = serializers.CharField(help_text="Of the rendered objects.")

    def get_fields(self) -> dict[str, Any]:
        numbers = {"from": "before.number", "to": "after.number"}
        return {
            name: serializers.IntegerField(source=source) for name, source in numbers.items()
        } | super().get_fields()


class Rollback(Route):
    has_dry_run = True

    @extend_schema(request=RollbackSerializer, parameters=[DryRunSerializer], responses=PROPOSED)
    def post(self, request: Request, id: int) -> Response:
        """Propose a new revision with the stored objects of an earlier one."""
        service = get_editable_service(self.user, id)
        fields = self.valid(RollbackSerializer)
        if self.valid(DryRunSerializer, request.query_params)["dry_run"]:
            return change_answer(self.user, make_plan(self.user, actions.rollback_of(service, fields["revision"])))
        return proposal_answer(self.user, actions.roll_back(actor=self.user, service=service, **fields))


class Diff(Route):
    @extend_schema(parameters=[RevisionPairSerializer], responses=ComparisonSerializer)
    def get(self, request: Request, id: int) -> Response:
        """What differs between any two revisions."""
        service = get_service(self.user, id)
        numbers = self.valid(RevisionPairSerializer, request.query_params)
        comparison = compare(get_revision(service, numbers["from"]), get_revision(service, numbers.get("to")))
        return Response(ComparisonSerializer(comparison).data)


urlpatterns = [
    path("services/<int:id>/rollback/", Rollback.as_view(), name="service-rollback"),
    path("services/<int:id>/diff/", Diff.as_view(), name="service-diff"),
]
