"""A change, its items, and the gates and approvals between them and the clusters."""

import uuid

from django.db import models

from apps.accounts.models import ApiToken, Team, User
from apps.clusters.models import Environment, Namespace
from apps.configs.models import PresetVersion, Rendering, Revision, Service
from controlplane.domain.json_types import JsonObject
from controlplane.domain.verification.policy import Policy


class State(models.TextChoices):
    PENDING = "pending"
    APPROVED = "approved"
    APPLYING = "applying"
    APPLIED = "applied"
    FAILED = "failed"
    REJECTED = "rejected"
    WITHDRAWN = "withdrawn"
    SUPERSEDED = "superseded"
    ABORTED = "aborted"


UNRELEASED = (State.PENDING, State.APPROVED)
OPEN = (*UNRELEASED, State.APPLYING)


class Outcome(models.TextChoices):
    HEALTHY = "healthy"
    INCONCLUSIVE = "inconclusive"
    UNHEALTHY = "unhealthy"
    ROLLED_BACK = "rolled_back"


class Verdict(models.TextChoices):
    PASSED = "passed"
    FAILED = "failed"
    INCONCLUSIVE = "inconclusive"


class Action(models.TextChoices):
    CREATE = "create"
    UPDATE = "update"
    DELETE = "delete"
    NONE = "none"


class Change(models.Model):
    """A request to alter services. Its state and outcome are derived from its items', and stored for lists."""

    title = models.CharField(max_length=200)
    author = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    authors = models.ManyToManyField(User, related_name="+", help_text="All who wrote or edited it: none may approve.")
    source_url = models.CharField(max_length=2000, blank=True)
    request = models.JSONField(help_text="What was asked for, so that it can be planned again.")
    digest = models.CharField(max_length=64, db_index=True)
    state = models.CharField(max_length=20, choices=State, default=State.PENDING, db_index=True)
    outcome = models.CharField(max_length=20, choices=Outcome, blank=True)
    not_before = models.DateTimeField(null=True)
    held = models.BooleanField(default=False, help_text="It was open in a restored backup, and may have ended since.")
    wave_size = models.PositiveIntegerField(null=True, help_text="How many may roll at once. None: it has no waves.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"change {self.pk}"

    def get_absolute_url(self) -> str:
        return f"/changes/{self.pk}/"


class Gate(models.Model):
    """The items of a change that share a team and an environment. Gates open independently."""

    change = models.ForeignKey(Change, on_delete=models.CASCADE, related_name="gates")
    team = models.ForeignKey(Team, on_delete=models.PROTECT, related_name="+")
    environment = models.ForeignKey(Environment, on_delete=models.PROTECT, related_name="+")
    # The strictest that the environment's rules have been since the gate was made.
    approvals_required = models.PositiveSmallIntegerField()
    second_team = models.ForeignKey(Team, on_delete=models.PROTECT, null=True, related_name="+")
    opened_at = models.DateTimeField(null=True)
    quorum_waived = models.BooleanField(default=False, help_text="A rollback that needs no new approval.")
    paused_at = models.DateTimeField(null=True)
    paused_by = models.ForeignKey(
        User, on_delete=models.PROTECT, null=True, related_name="+", help_text="None where a failure stopped it."
    )

    emergency_by = models.ForeignKey(User, on_delete=models.PROTECT, null=True, related_name="+")
    emergency_reason = models.TextField(blank=True)
    emergency_reviewed_by = models.ForeignKey(User, on_delete=models.PROTECT, null=True, related_name="+")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.team} in {self.environment}"

    @property
    def teams(self) -> list[Team]:
        return [team for team in (self.team, self.second_team) if team]


class Approval(models.Model):
    """One person's consent to one digest at one gate."""

    gate = models.ForeignKey(Gate, on_delete=models.CASCADE, related_name="approvals")
    user = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    digest = models.CharField(max_length=64)
    at = models.DateTimeField()

    class Meta:
        ordering = ["at", "id"]
        constraints = [models.UniqueConstraint(fields=["gate", "user"], name="one_approval_each")]

    def __str__(self) -> str:
        return f"{self.user} at {self.gate}"


class Item(models.Model):
    """What a change does to one service. Amending a change keeps its released items, and may add later ones."""

    change = models.ForeignKey(Change, on_delete=models.CASCADE, related_name="items")
    gate = models.ForeignKey(Gate, on_delete=models.CASCADE, null=True, related_name="items")
    namespace = models.ForeignKey(Namespace, on_delete=models.PROTECT, related_name="+")
    name = models.CharField(max_length=63)
    service = models.ForeignKey(Service, on_delete=models.PROTECT, null=True, related_name="items")

    action = models.CharField(max_length=10, choices=Action)
    keep_objects = models.BooleanField(default=False)
    set_name = models.CharField(max_length=63, blank=True, help_text="The set that it joins, or is pruned from.")
    restores = models.ForeignKey(Revision, on_delete=models.PROTECT, null=True, related_name="+")
    undoes = models.OneToOneField(
        "self", on_delete=models.SET_NULL, null=True, related_name="undone_by", help_text="Of an automatic rollback."
    )
    promoted_from = models.ForeignKey(Revision, on_delete=models.PROTECT, null=True, related_name="+")
    is_hotfix = models.BooleanField(default=False, help_text="It adopts drift.")
    base_generation = models.PositiveIntegerField()
    base_revision = models.ForeignKey(Revision, on_delete=models.PROTECT, null=True, related_name="+")
    rendering = models.ForeignKey(Rendering, on_delete=models.PROTECT, null=True, related_name="+")
    recreates = models.JSONField(default=list)
    takes_over = models.JSONField(default=dict, help_text="Others' objects that it imports, with their planned state.")
    digest = models.CharField(max_length=64, db_index=True)

    diff = models.TextField(blank=True)
    document_diff = models.TextField(blank=True)
    summary = models.JSONField(default=list)
    restarts = models.BooleanField(default=False)
    warnings = models.JSONField(default=list)
    dry_run = models.CharField(max_length=10, choices=[("passed", "passed"), ("skipped", "skipped")])

    verification_policy = models.JSONField(null=True)
    stage = models.PositiveIntegerField(default=0, help_text="In waves, a stage starts when the earlier ones are done.")
    is_paced = models.BooleanField(default=False, help_text="It counts against its change's wave size.")

    state = models.CharField(max_length=20, choices=State, db_index=True)
    error = models.TextField(blank=True)
    waiting_for = models.TextField(blank=True)
    # Set on release.
    generation = models.PositiveIntegerField(null=True)
    revision = models.ForeignKey(Revision, on_delete=models.PROTECT, null=True, related_name="items")
    outcome = models.CharField(max_length=20, choices=Outcome, blank=True)
    awaits_outcome = models.BooleanField(default=False, db_index=True)
    verdict = models.CharField(max_length=20, choices=Verdict, blank=True)
    stopped_waves = models.BooleanField(
        default=False, help_text="Its failure has stopped the rest, which it does once."
    )

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["namespace", "name"])]

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}"

    @property
    def objects_to_apply(self) -> list[JsonObject]:
        return list(self.rendering.objects_to_apply) if self.rendering else []

    @property
    def preset_overrides(self) -> list[str]:
        return self.rendering.preset_overrides if self.rendering else []

    @property
    def policy(self) -> Policy | None:
        return Policy.from_json(self.verification_policy) if self.verification_policy else None

    @property
    def gpus_before(self) -> int:
        return self.base_revision.rendering.gpus if self.base_revision else 0

    @property
    def gpus_after(self) -> int:
        return self.rendering.gpus if self.rendering else 0


class Verification(models.Model):
    """The watch over one item that has landed, and the evidence for its verdict."""

    item = models.OneToOneField(Item, on_delete=models.CASCADE, primary_key=True, related_name="verification")
    landed_at = models.DateTimeField()
    degraded_since = models.DateTimeField(null=True)
    soak_from = models.DateTimeField(null=True)
    soak_until = models.DateTimeField(null=True)
    due_at = models.DateTimeField(null=True, db_index=True, help_text="When to ask Prometheus next.")
    claimed_until = models.DateTimeField(null=True, help_text="Until then, a task is expected to be asking.")
    failed_looks = models.PositiveSmallIntegerField(default=0, help_text="Of those after the soak's end.")
    ended_at = models.DateTimeField(null=True)
    cut_short = models.BooleanField(default=False, help_text="It ended for a reason that says nothing of the revision.")
    reason = models.TextField(blank=True)
    evidence = models.JSONField(null=True)

    def __str__(self) -> str:
        return f"verification of {self.item}"


class PresetEdit(models.Model):
    """A new version of a preset, which becomes the current one when every gate of its change has opened."""

    change = models.ForeignKey(Change, on_delete=models.CASCADE, related_name="preset_edits")
    version = models.ForeignKey(PresetVersion, on_delete=models.PROTECT, related_name="+")
    base = models.ForeignKey(PresetVersion, on_delete=models.PROTECT, null=True, related_name="+")
    digest = models.CharField(max_length=64, db_index=True)
    diff = models.TextField()
    published = models.BooleanField(default=False)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return str(self.version)


class Comment(models.Model):
    """A remark on a change, for all who can see it."""

    MAX_LENGTH = 10_000

    change = models.ForeignKey(Change, on_delete=models.CASCADE, related_name="comments")
    user = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    text = models.TextField()
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.user} on {self.change}"


class IdempotencyKey(models.Model):
    """Remembers which change a request made, so that sending it again makes no other."""

    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+")
    key = models.CharField(max_length=200)
    request_digest = models.CharField(max_length=64)
    change = models.ForeignKey(Change, on_delete=models.CASCADE, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="one_use_of_a_key")]

    def __str__(self) -> str:
        return self.key


class PlanStep(models.TextChoices):
    QUEUED = "queued", "Waiting for a worker"
    READING = "reading", "Reading the documents"
    RENDERING = "rendering", "Rendering the services"
    DRY_RUN = "dry_run", "Asking the clusters for a dry run"
    STORING = "storing", "Storing the result"


class PlanJob(models.Model):
    """A request that is planned in the background, for a caller who would rather poll than wait."""

    class Progress(models.TextChoices):
        PLANNING = "planning"
        DONE = "done"
        FAILED = "failed"

    # Not a number, which a caller could take for a change's id.
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+")
    token = models.ForeignKey(ApiToken, on_delete=models.CASCADE, null=True, related_name="+")
    request = models.JSONField()
    amends = models.ForeignKey(Change, on_delete=models.CASCADE, null=True, related_name="+")
    dry_run = models.BooleanField()
    state = models.CharField(max_length=20, choices=Progress, default=Progress.PLANNING)
    due_at = models.DateTimeField(null=True, db_index=True)
    attempt = models.PositiveSmallIntegerField(default=0, help_text="Only the latest attempt's worker may write.")
    step = models.CharField(max_length=20, choices=PlanStep, default=PlanStep.QUEUED)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    change = models.ForeignKey(Change, on_delete=models.CASCADE, null=True, related_name="+")
    status = models.PositiveSmallIntegerField(null=True, help_text="What a caller who had waited would have got.")
    plan = models.JSONField(null=True, help_text="For a job that made no change: the plan, as the API shows it.")
    error = models.JSONField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"plan {self.pk}"
