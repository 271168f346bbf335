"""What each service should be, what it has been, and how it is doing."""

from django.db import models

from apps.accounts.models import Team, User
from apps.clusters.models import Namespace
from controlplane.domain.preset_overrides import overridden
from controlplane.domain.rendering import PresetLayer, Workload


class Preset(models.Model):
    """Named defaults that many services share: one team's, or everyone's when it has no team."""

    name = models.CharField(max_length=63)
    team = models.ForeignKey(Team, on_delete=models.PROTECT, null=True, related_name="presets")
    current = models.ForeignKey("PresetVersion", on_delete=models.PROTECT, null=True, related_name="+")

    class Meta:
        ordering = ["name", "id"]
        constraints = [
            models.UniqueConstraint(fields=["team", "name"], name="one_preset_name_in_a_team"),
            models.UniqueConstraint(fields=["name"], condition=models.Q(team=None), name="one_shared_preset_name"),
        ]

    def __str__(self) -> str:
        return f"{self.team}/{self.name}" if self.team else self.name

    def get_absolute_url(self) -> str:
        return f"/presets/{self.pk}/"


class PresetVersion(models.Model):
    """One immutable state of a preset. It becomes the current one when its change has passed every gate."""

    preset = models.ForeignKey(Preset, on_delete=models.PROTECT, related_name="versions")
    number = models.PositiveIntegerField()
    document = models.TextField()
    spec = models.JSONField()
    author = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["preset", "number"], name="preset_versions_are_numbered")]

    def __str__(self) -> str:
        return f"{self.preset} v{self.number}"

    @property
    def layer(self) -> PresetLayer:
        return PresetLayer(self.preset.name, self.spec, self.number)


class Rendering(models.Model):
    """Immutable: the four inputs of one rendering, and its result.

    A change's item and the revision that it becomes point at the same row, so what lands is what was approved.
    """

    document = models.TextField()
    preset_version = models.ForeignKey(PresetVersion, on_delete=models.PROTECT, null=True, related_name="+")
    preset_is_default = models.BooleanField(default=False, help_text="The namespace chose it, not the document.")
    defaults_version = models.PositiveIntegerField()
    place = models.JSONField()

    effective_spec = models.JSONField()
    values = models.JSONField()
    objects_to_apply = models.JSONField()
    workload_facts = models.JSONField()
    gpus = models.PositiveIntegerField(help_text="The most that the objects can ask for, outside a rollout.")

    def __str__(self) -> str:
        return f"rendering {self.pk}"

    @property
    def workloads(self) -> list[Workload]:
        return [Workload(**facts) for facts in self.workload_facts]

    @property
    def preset_overrides(self) -> list[str]:
        return overridden(self.preset_version.spec, self.values) if self.preset_version else []


class Service(models.Model):
    """One model service. A deleted one keeps its row and history, and a later namesake continues them."""

    class Removal(models.TextChoices):
        DELETE_OBJECTS = "delete_objects"
        KEEP_OBJECTS = "keep_objects"

    namespace = models.ForeignKey(Namespace, on_delete=models.PROTECT, related_name="services")
    name = models.CharField(max_length=63, db_index=True)
    runtime = models.CharField(max_length=40)
    set_name = models.CharField(max_length=63, blank=True, db_index=True, help_text="The set it was last applied with.")

    # What should be. Only releasing an item moves these, and it raises the generation each time.
    target_revision = models.ForeignKey("Revision", on_delete=models.PROTECT, null=True, related_name="+")
    removal = models.CharField(max_length=20, choices=Removal, blank=True)
    generation = models.PositiveIntegerField(default=0)

    # What the cluster has accepted.
    applied_revision = models.ForeignKey("Revision", on_delete=models.PROTECT, null=True, related_name="+")
    applied_generation = models.PositiveIntegerField(default=0)
    deleted_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["namespace", "name"], name="one_service_name_in_a_namespace")]

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}"

    def get_absolute_url(self) -> str:
        return f"/services/{self.pk}/"

    @property
    def is_being_deleted(self) -> bool:
        return bool(self.removal)

    @property
    def rendering(self) -> Rendering:
        """The last that was released."""
        assert self.target_revision is not None
        return self.target_revision.rendering

    @property
    def target(self) -> Rendering | None:
        """What should run, or None for a service that is deleted or on its way out."""
        return self.target_revision.rendering if self.target_revision and not self.removal else None


class Revision(models.Model):
    """One numbered state of a service. Only what befalls it later, its last three fields, ever changes."""

    service = models.ForeignKey(Service, on_delete=models.PROTECT, related_name="revisions")
    number = models.PositiveIntegerField()
    rendering = models.ForeignKey(Rendering, on_delete=models.PROTECT, related_name="+")
    recreates = models.JSONField(default=list, help_text="The objects whose deletion and re-creation was approved.")
    author = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    applied_at = models.DateTimeField(null=True)
    template_hashes = models.JSONField(default=list, help_text="The pod-template-hash labels seen on its pods.")
    replaced_by = models.ForeignKey(
        "self",
        on_delete=models.PROTECT,
        null=True,
        related_name="+",
        help_text="The rollback or hotfix that keeps this content from coming back, until somebody forces it.",
    )

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["service", "number"], name="revisions_are_numbered")]

    def __str__(self) -> str:
        return f"{self.service} r{self.number}"


class Sync(models.TextChoices):
    IN_SYNC = "in_sync"
    APPLYING = "applying"
    DRIFTED = "drifted"
    FAILED = "failed"
    UNKNOWN = "unknown"


class Health(models.TextChoices):
    HEALTHY = "healthy"
    PROGRESSING = "progressing"
    DEGRADED = "degraded"
    STOPPED = "stopped"
    UNKNOWN = "unknown"


class ServiceStatus(models.Model):
    """The narrow, often rewritten row that lists read."""

    service = models.OneToOneField(Service, on_delete=models.CASCADE, primary_key=True, related_name="status")
    sync = models.CharField(max_length=20, choices=Sync, default=Sync.UNKNOWN, db_index=True)
    sync_reason = models.TextField(blank=True)
    health = models.CharField(max_length=20, choices=Health, default=Health.UNKNOWN, db_index=True)
    health_reason = models.TextField(blank=True)
    ready_pods = models.PositiveIntegerField(default=0)
    wanted_pods = models.PositiveIntegerField(default=0)
    checked_at = models.DateTimeField(null=True)
    checked_generation = models.PositiveIntegerField(default=0)
    check_due_at = models.DateTimeField(null=True, db_index=True)

    class Meta:
        verbose_name_plural = "service statuses"

    def __str__(self) -> str:
        return f"{self.sync}, {self.health}"
