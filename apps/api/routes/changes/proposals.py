"""Making, reading and amending changes."""

import re
from typing import Any
from uuid import UUID

from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.base import Route
from apps.api.errors import ErrorSerializer
from apps.api.routes.changes import bodies
from apps.api.routes.changes.answers import PROPOSED, change_answer, proposal_answer
from apps.changes.filters import ChangeFilter
from apps.changes.models import Change, PlanJob, PlanStep
from apps.changes.planning import make_plan
from apps.changes.presenting import ChangeSerializer, OrNull, one_of
from apps.changes.queries import get_change, get_plan_job, visible_changes
from apps.changes.requests import ChangeRequest
from apps.changes.review import review_of
from apps.releases import actions, plan_jobs
from controlplane.domain.errors import InvalidInput
from controlplane.domain.spec.publishing import json_schema

_PREFER = "`respond-async` plans in the background. With `wait=SECONDS` beside it, only a large request goes there."


class ChangeRowSerializer(serializers.Serializer[Change]):
    id = serializers.IntegerField()
    title = serializers.CharField()
    state = serializers.CharField()
    outcome = OrNull()
    digest = serializers.CharField()
    author = serializers.CharField()
    created_at = serializers.DateTimeField()


class PlanProgressSerializer(serializers.Serializer[PlanJob]):
    step = serializers.CharField(help_text=one_of(PlanStep))
    done = serializers.IntegerField()
    total = serializers.IntegerField(help_text="Of this step. 0 where the step has nothing to count.")


class BackgroundPlanSerializer(serializers.Serializer[PlanJob]):
    id = serializers.UUIDField()
    url = serializers.SerializerMethodField()
    state = serializers.CharField(help_text="planning, done or failed.")
    progress = serializers.SerializerMethodField(help_text="Null once it is done or has failed.")
    change = serializers.SerializerMethodField(help_text="When done: what the request would have answered.")
    status = serializers.IntegerField(allow_null=True, help_text="The HTTP status of that answer, or of the error.")
    error = ErrorSerializer(allow_null=True)

    def get_url(self, job: PlanJob) -> str:
        return reverse("api:plan", args=[job.pk])

    @extend_schema_field(PlanProgressSerializer(allow_null=True))
    def get_progress(self, job: PlanJob) -> Any:
        return PlanProgressSerializer(job).data if job.state == PlanJob.Progress.PLANNING else None

    @extend_schema_field(ChangeSerializer(allow_null=True))
    def get_change(self, job: PlanJob) -> Any:
        user = self.context["user"]
        return ChangeSerializer(review_of(user, get_change(user, job.change_id))).data if job.change_id else job.plan


class _TakesDocuments(Route):
    parser_classes = [bodies.EnvelopeParser, bodies.ManifestParser, bodies.AnyTypeParser]

    def fields(self, serializer: type[bodies.AmendmentSerializer], **options: bool) -> dict[str, Any]:
        """The body's fields, and the query's where the body has none."""
        if not isinstance(self.request.data, dict):
            raise InvalidInput("Send a JSON object with a manifest, or the documents themselves.")
        # A misspelt safeguard, such as base_revision, must not be passed over.
        if unknown := sorted(self.request.data.keys() - serializer().fields.keys()):
            raise InvalidInput.at(unknown[0], f"Unknown field. Use: {', '.join(serializer().fields)}.")
        query = self.request.query_params
        named = [name for value in query.getlist("cluster") for name in value.split(",")]
        data = {**query.dict(), **({"clusters": named} if named else {}), **self.request.data}
        return self.valid(serializer, data, **options)


class Changes(_TakesDocuments):
    queryset = Change.objects.none()
    filterset_class = ChangeFilter
    has_dry_run = True

    @extend_schema(operation_id="changes_list", responses=ChangeRowSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List changes."""
        return self.page_of(visible_changes(self.user), ChangeRowSerializer)

    @extend_schema(
        request={"application/json": bodies.ProposalSerializer, "application/yaml": OpenApiTypes.STR},
        parameters=[
            bodies.ProposalQuerySerializer,
            OpenApiParameter("Prefer", str, "header", description=_PREFER),
            bodies.IDEMPOTENCY_KEY,
        ],
        responses={**PROPOSED, 202: OpenApiResponse(BackgroundPlanSerializer, "A plan to poll.")},
    )
    def post(self, request: Request) -> Response:
        """Propose documents. For a raw body, the envelope's other fields go in the query."""
        fields = self.fields(bodies.ProposalSerializer)
        dry_run = fields.pop("dry_run") or self.valid(bodies.ProposalQuerySerializer, request.query_params)["dry_run"]
        wanted = ChangeRequest(**fields, idempotency_key=bodies.idempotency_key_in(request))
        prefer = request.headers.get("Prefer", "").lower()
        would_wait = re.search(r"\bwait *= *[1-9]", prefer)
        if "respond-async" in prefer and (not would_wait or plan_jobs.is_large(self.user, wanted)):
            job = plan_jobs.start(actor=self.user, request=wanted, dry_run=dry_run)
            body = BackgroundPlanSerializer(job, context={"user": self.user}).data
            return Response(body, 202, headers={"Location": body["url"], "Preference-Applied": "respond-async"})
        if dry_run:
            return change_answer(self.user, make_plan(self.user, wanted))
        return proposal_answer(self.user, actions.propose(actor=self.user, request=wanted))


class OneChange(_TakesDocuments):
    @extend_schema(responses=ChangeSerializer)
    def get(self, request: Request, id: int) -> Response:
        """Read a change, with its gates and items."""
        return change_answer(self.user, get_change(self.user, id))

    @extend_schema(request={"application/json": bodies.AmendmentSerializer}, responses=ChangeSerializer)
    def patch(self, request: Request, id: int) -> Response:
        """Amend what has not been released. This clears the approvals, and makes the caller an author."""
        edits = self.fields(bodies.AmendmentSerializer, partial=True)
        return change_answer(self.user, actions.amend(actor=self.user, change_id=id, edits=edits))


class Replan(Route):
    @extend_schema(request=None, responses=PROPOSED)
    def post(self, request: Request, id: int) -> Response:
        """Propose this change's request again, against the services as they are now."""
        return proposal_answer(self.user, actions.plan_again(actor=self.user, change_id=id))


class BackgroundPlan(Route):
    @extend_schema(responses=BackgroundPlanSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        """Poll a plan that is made in the background."""
        return Response(BackgroundPlanSerializer(get_plan_job(self.user, id), context={"user": self.user}).data)


class DocumentSchema(Route):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Response:
        """The JSON Schema of documents, for editors."""
        return Response(json_schema())
