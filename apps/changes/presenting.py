"""The JSON shape of a change or a plan. It lives below the API, since a worker stores background plans in it."""

from typing import Any

from django.db.models import TextChoices
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from apps.changes.models import Action, Comment, Item, Outcome, State
from apps.changes.outlines import in_full
from apps.changes.passes import verdict_of
from apps.changes.repeats import repeated_change_id
from apps.changes.review import Review
from apps.changes.rollout import STATES
from apps.changes.verifications import VerificationReview
from apps.configs.models import Revision
from controlplane.domain.errors import Problem


class OrNull(serializers.CharField):
    """Shows an empty text as null."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_null=True, **options)

    def to_representation(self, value: Any) -> Any:
        return str(value) or None


def one_of(choices: type[TextChoices]) -> str:
    return f"One of {', '.join(choices.values)}. More may be added."


class ApprovalSerializer(serializers.Serializer[Any]):
    user = serializers.CharField()
    at = serializers.DateTimeField()


class GateSerializer(serializers.Serializer[Any]):
    team = serializers.CharField(source="gate.team")
    environment = serializers.CharField(source="gate.environment")
    state = serializers.CharField(help_text=one_of(State))
    open = serializers.BooleanField(source="standing.is_open")
    approvals_required = serializers.IntegerField(source="gate.approvals_required")
    approvals = ApprovalSerializer(source="standing.approvals", many=True)
    second_team = serializers.CharField(source="gate.second_team", allow_null=True)
    waiting_for = serializers.ListField(child=serializers.CharField(), help_text="Who could give what is missing.")
    emergency_by = serializers.CharField(source="gate.emergency_by", allow_null=True)
    emergency_reason = OrNull(source="gate.emergency_reason")
    emergency_reviewed_by = serializers.CharField(source="gate.emergency_reviewed_by", allow_null=True)
    quorum_waived = serializers.BooleanField(source="gate.quorum_waived", help_text="A rollback that needs none.")
    paused_by = serializers.CharField(source="gate.paused_by", allow_null=True)


class RolloutSerializer(serializers.Serializer[Any]):
    state = serializers.CharField(help_text=f"One of {', '.join(STATES)}. A person pauses; a failure stops.")
    wave_size = serializers.IntegerField(
        allow_null=True, help_text="Null: no waves. Unless it was asked for, it counts only services that restart."
    )
    total = serializers.IntegerField(help_text="The services that it changes: the sum of the other counts.")
    waiting = serializers.IntegerField()
    rolling = serializers.IntegerField(help_text="Released, and still without an outcome.")
    succeeded = serializers.IntegerField()
    inconclusive = serializers.IntegerField()
    failed = serializers.IntegerField(help_text="Refused, unhealthy or rolled back.")
    skipped = serializers.IntegerField(help_text="Aborted, rejected, withdrawn or superseded.")


class CheckSerializer(serializers.Serializer[Any]):
    metric = serializers.CharField(help_text="error_rate, latency or first_token. More may be added.")
    max = serializers.FloatField(allow_null=True, help_text="In seconds, or as a share from 0 to 1.")
    max_increase = serializers.FloatField(allow_null=True, help_text="Over the previous revision, as a share.")


class VerificationPolicySerializer(serializers.Serializer[Any]):
    soak = serializers.IntegerField(help_text="In seconds.")
    min_requests = serializers.IntegerField()
    ready_within = serializers.IntegerField(allow_null=True, help_text="In seconds.")
    rollback = serializers.BooleanField()
    checks = CheckSerializer(many=True)


class VerificationSerializer(serializers.Serializer[VerificationReview]):
    state = serializers.CharField(help_text=f"One of {', '.join(VerificationReview.STATES)}.")
    reason = serializers.CharField()
    policy = VerificationPolicySerializer(source="item.policy")
    soak_from = serializers.DateTimeField(source="watch.soak_from", allow_null=True)
    soak_until = serializers.DateTimeField(source="watch.soak_until", allow_null=True)
    ended_at = serializers.DateTimeField(source="watch.ended_at", allow_null=True)
    rollback_change = serializers.IntegerField(source="rollback.change_id", allow_null=True)


class PromotedFromSerializer(serializers.Serializer[Revision]):
    service = serializers.IntegerField(source="service_id")
    cluster = serializers.CharField(source="service.namespace.cluster")
    namespace = serializers.CharField(source="service.namespace.name")
    revision = serializers.IntegerField(source="number")
    verdict = serializers.SerializerMethodField()

    def get_verdict(self, revision: Revision) -> str | None:
        return verdict_of(revision) or None


class ItemSerializer(serializers.Serializer[Item]):
    service = serializers.IntegerField(source="service_id", allow_null=True)
    cluster = serializers.CharField(source="namespace.cluster")
    namespace = serializers.CharField(source="namespace.name")
    name = serializers.CharField()
    action = serializers.CharField(help_text=one_of(Action))
    state = serializers.CharField(help_text=one_of(State))
    outcome = OrNull(help_text=one_of(Outcome))
    error = OrNull()
    waiting_for = OrNull(help_text="Why an approved item has not landed yet.")
    base_revision = serializers.IntegerField(source="base_revision.number", allow_null=True)
    revision = serializers.IntegerField(source="revision.number", allow_null=True)
    restores = serializers.IntegerField(source="restores.number", allow_null=True, help_text="For a rollback.")
    promoted_from = PromotedFromSerializer(allow_null=True)
    verification = serializers.SerializerMethodField()
    summary = serializers.ListField(child=serializers.CharField())
    restarts = serializers.BooleanField(help_text="Whether running pods are replaced.")
    preset_overrides = serializers.ListField(
        child=serializers.CharField(), help_text="The preset's values that the service's own document replaces."
    )
    gpus_before = serializers.IntegerField()
    gpus_after = serializers.IntegerField()
    dry_run = serializers.CharField(
        help_text="passed, or skipped where the cluster did not answer or need not be asked."
    )
    diff = serializers.CharField()
    document_diff = serializers.CharField()
    objects = serializers.ListField(source="objects_to_apply", child=serializers.DictField())
    warnings = serializers.SerializerMethodField()

    @extend_schema_field(VerificationSerializer(allow_null=True))
    def get_verification(self, item: Item) -> Any:
        return VerificationSerializer(VerificationReview(item)).data if item.verification_policy else None

    @extend_schema_field(serializers.ListField(child=serializers.CharField()))
    def get_warnings(self, item: Item) -> list[str]:
        return [str(Problem(**warning)) for warning in item.warnings]


class PresetEditSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(source="version.preset.name")
    team = serializers.CharField(source="version.preset.team", allow_null=True)
    version = serializers.IntegerField(source="version.number", allow_null=True)
    published = serializers.BooleanField()
    diff = serializers.CharField()


class CommentSerializer(serializers.Serializer[Any]):
    user = serializers.CharField(read_only=True)
    text = serializers.CharField(max_length=Comment.MAX_LENGTH)
    at = serializers.DateTimeField(read_only=True)


class ChangeSerializer(serializers.Serializer[Review]):
    id = serializers.IntegerField(source="change.pk", allow_null=True)
    title = serializers.CharField(source="change.title")
    state = serializers.CharField(source="change.state", help_text=one_of(State))
    outcome = OrNull(source="change.outcome", help_text=one_of(Outcome))
    settled = serializers.BooleanField(source="is_settled", help_text="Nothing waits, lands, soaks or rolls back.")
    rollout = RolloutSerializer()
    digest = serializers.CharField(source="change.digest")
    author = serializers.CharField(source="change.author")
    authors = serializers.ListField(child=serializers.CharField(), help_text="None of them may approve.")
    source_url = OrNull(source="change.source_url")
    created_at = serializers.DateTimeField(source="change.created_at", allow_null=True)
    not_before = serializers.DateTimeField(source="change.not_before", allow_null=True)
    approvals_required = serializers.IntegerField()
    approvals = ApprovalSerializer(many=True)
    gates = GateSerializer(many=True)
    items = ItemSerializer(many=True)
    presets = PresetEditSerializer(source="preset_edits", many=True)
    comments = CommentSerializer(many=True)
    repeats = serializers.SerializerMethodField(help_text="With nothing to do: the id of the change that did it.")

    def get_repeats(self, review: Review) -> int | None:
        return None if review.change.pk or review.preset_edits else repeated_change_id(in_full(review.items))
