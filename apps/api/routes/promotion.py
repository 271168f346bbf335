"""Bringing a service's revision to other places, and seeing what runs in each."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.base import Route
from apps.api.routes.changes.answers import PROPOSED, change_answer, proposal_answer
from apps.api.routes.changes.bodies import DryRunSerializer, RevisionNumber, WaveSize
from apps.api.routes.places.fields import Exact
from apps.api.routes.services import ServiceRowSerializer
from apps.changes.models import Verdict
from apps.changes.namesakes import Namesake, namesakes_of
from apps.changes.planning import make_plan
from apps.changes.presenting import OrNull, one_of
from apps.configs.queries import get_editable_service, get_service
from apps.releases import actions


class PromotionSerializer(Exact):
    clusters = serializers.ListField(child=serializers.CharField(max_length=63), min_length=1, max_length=500)
    namespace = serializers.CharField(
        max_length=63,
        required=False,
        allow_blank=True,
        help_text="Default: the team's only other one in each cluster, or else the one of the same name.",
    )
    revision = RevisionNumber(required=False, allow_null=True, help_text="Default: the applied one.")
    title = serializers.CharField(max_length=200, required=False, allow_blank=True)
    not_before = serializers.DateTimeField(required=False, allow_null=True, help_text="Release no earlier than this.")
    wave_size = WaveSize()
    force = serializers.BooleanField(required=False, help_text="Bring back what a rollback or a hotfix replaced.")


class NamesakeSerializer(serializers.Serializer[Namesake]):
    """All but the waiting change is about the applied revision."""

    service = ServiceRowSerializer()
    model_uri = serializers.CharField(allow_null=True)
    images = serializers.ListField(child=serializers.CharField())
    same_content = serializers.BooleanField(
        allow_null=True, help_text="Whether it runs the same as this service, apart from what belongs to the place."
    )
    change = serializers.IntegerField(source="item.change_id", allow_null=True)
    verdict = OrNull(source="item.verdict", help_text=one_of(Verdict))
    waiting_change = serializers.IntegerField(allow_null=True, help_text="The newest that has yet to be released here.")


class Promote(Route):
    has_dry_run = True

    @extend_schema(request=PromotionSerializer, parameters=[DryRunSerializer], responses=PROPOSED)
    def post(self, request: Request, id: int) -> Response:
        """Propose this service's revision to other places, each of which keeps its own scale and scheduling."""
        service = get_editable_service(self.user, id)
        wanted = actions.promotion_of(service, **self.valid(PromotionSerializer))
        if self.valid(DryRunSerializer, request.query_params)["dry_run"]:
            return change_answer(self.user, make_plan(self.user, wanted))
        return proposal_answer(self.user, actions.propose(actor=self.user, request=wanted))


class Places(Route):
    @extend_schema(operation_id="services_places_list", responses=NamesakeSerializer(many=True))
    def get(self, request: Request, id: int) -> Response:
        """The services of this name, this one too, in the order of their environments."""
        # A list is paged just as a query is.
        rows: Any = namesakes_of(self.user, get_service(self.user, id))
        return self.page_of(rows, NamesakeSerializer)


urlpatterns = [
    path("services/<int:id>/promote/", Promote.as_view(), name="service-promote"),
    path("services/<int:id>/places/", Places.as_view(), name="service-places"),
]
