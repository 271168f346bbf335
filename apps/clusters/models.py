"""The places that services run in, and the rules of each."""

import uuid

from django.db import models

from apps.accounts.models import Team, User
from apps.accounts.sealing import SealedField
from controlplane.domain.freezes import Schedule
from controlplane.domain.pod_policy import PodPolicy
from controlplane.domain.rendering import Place


class Installation(models.Model):
    """This Modelward's identity, in one row. Objects in clusters carry it, so that two installations never fight."""

    key = models.UUIDField(default=uuid.uuid4)

    def __str__(self) -> str:
        return self.key.hex


class Environment(models.Model):
    """A stage such as staging or production, with what a change needs before it may land there."""

    EMERGENCY_ROLES = ("editor", "approver", "owner")
    # The least and the most of each number.
    LIMITS = {
        "approvals_required": (0, 20),
        "approval_expiry_hours": (1, 8760),
        "second_team_above_gpus": (0, 1_000_000),
    }

    name = models.SlugField(max_length=63, unique=True)
    approvals_required = models.PositiveSmallIntegerField(default=1)
    approval_expiry_hours = models.PositiveIntegerField(null=True, blank=True, help_text="Empty: they never expire.")
    second_team = models.ForeignKey(
        Team,
        on_delete=models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        help_text="One approver of this team must also approve.",
    )
    second_team_above_gpus = models.PositiveIntegerField(
        null=True, blank=True, help_text="Ask the second team only when GPUs grow past this number. Empty: always."
    )
    emergency_role = models.CharField(
        max_length=20,
        choices=[(role, role) for role in EMERGENCY_ROLES],
        blank=True,
        help_text="The lowest role that may pass quorum and freezes in an emergency. Empty: nobody.",
    )
    rollback_without_approval = models.BooleanField(
        default=False, help_text="Going back to a service's last healthy revision needs no new approval."
    )
    follows = models.ForeignKey(
        "self",
        on_delete=models.PROTECT,
        null=True,
        blank=True,
        related_name="followers",
        help_text="The environment before this one.",
    )
    requires_pass = models.BooleanField(
        default=False, help_text="New content waits until it has passed verification in the environment before."
    )
    verification = models.JSONField(
        null=True, blank=True, help_text="What every release here must show, as a document's section."
    )

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"/environments/{self.name}/"

    @property
    def earlier(self) -> list["Environment"]:
        """Those that lead here, the nearest first. It ends even on a cycle, so that one can be refused."""
        found: list[Environment] = []
        step = self.follows
        while step and step not in found:
            found.append(step)
            step = step.follows
        return found


class Cluster(models.Model):
    """A Kubernetes API server, and how to sign in to it. Its name never changes."""

    class Login(models.TextChoices):
        STORED = "stored"
        IN_CLUSTER = "in_cluster"
        FILE = "file"

    class Scrape(models.TextChoices):
        ANNOTATIONS = "annotations", "Pod annotations"
        POD_MONITOR = "podmonitor", "PodMonitor"

    name = models.SlugField(max_length=63, unique=True)
    login = models.CharField(max_length=20, choices=Login, default=Login.STORED)
    server = models.CharField(max_length=400, blank=True)
    ca = models.TextField(blank=True)
    tls_server_name = models.CharField(max_length=253, blank=True)
    legacy_certificates = models.BooleanField(
        default=False, help_text="Accept an old CA that lacks the extensions which Python 3.13 asks for."
    )
    credentials = SealedField(blank=True)
    kubeconfig_file = models.CharField(max_length=200, blank=True)
    context = models.CharField(max_length=400, blank=True)
    scrape = models.CharField(max_length=20, choices=Scrape, default=Scrape.ANNOTATIONS)
    monitor_labels = models.JSONField(default=dict, blank=True)
    writes_paused = models.BooleanField(default=False, help_text="Stop all writes to this cluster. Changes wait.")

    reachable = models.BooleanField(default=True)
    last_seen_at = models.DateTimeField(null=True, blank=True)
    problem = models.TextField(blank=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"/clusters/{self.name}/"

    @property
    def has_credentials(self) -> bool:
        return self.login != Cluster.Login.STORED or bool(self.credentials)


class Namespace(models.Model):
    """One namespace of one cluster, granted to one team, in one environment."""

    cluster = models.ForeignKey(Cluster, on_delete=models.PROTECT, related_name="namespaces")
    name = models.SlugField(max_length=63)
    team = models.ForeignKey(Team, on_delete=models.PROTECT, related_name="namespaces")
    environment = models.ForeignKey(Environment, on_delete=models.PROTECT, related_name="namespaces")
    default_preset = models.CharField(max_length=63, blank=True, help_text="For new services that name no preset.")
    pod_policy = models.JSONField(default=dict, blank=True)

    class Meta:
        ordering = ["cluster_id", "name"]
        constraints = [models.UniqueConstraint(fields=["cluster", "name"], name="one_grant_for_a_namespace")]

    def __str__(self) -> str:
        return f"{self.cluster}/{self.name}"

    def get_absolute_url(self) -> str:
        return f"{self.cluster.get_absolute_url()}namespaces/{self.name}/"

    @property
    def policy(self) -> PodPolicy:
        return PodPolicy.model_validate(self.pod_policy)

    @property
    def place(self) -> Place:
        return Place(
            cluster=self.cluster.name,
            environment=self.environment.name,
            namespace=self.name,
            scrape="podmonitor" if self.cluster.scrape == Cluster.Scrape.POD_MONITOR else "annotations",
            monitor_labels=self.cluster.monitor_labels,
        )


class Freeze(models.Model):
    """A time in which nothing is released to an environment: once, or on some days of every week."""

    environment = models.ForeignKey(Environment, on_delete=models.CASCADE, related_name="freezes")
    reason = models.CharField(max_length=200)
    time_zone = models.CharField(max_length=64, default="UTC")
    starts_at = models.DateTimeField(null=True, blank=True)
    ends_at = models.DateTimeField(null=True, blank=True)
    weekdays = models.JSONField(default=list, blank=True)
    start_time = models.TimeField(null=True, blank=True)
    end_time = models.TimeField(null=True, blank=True)
    created_by = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.environment}: {self.reason}"

    @property
    def schedule(self) -> Schedule:
        return Schedule(self.time_zone, self.starts_at, self.ends_at, self.weekdays, self.start_time, self.end_time)
