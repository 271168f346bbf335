"""Drift as it is and as it was, and which worker watches which cluster."""

from django.db import models

from apps.accounts.models import User
from apps.clusters.models import Cluster
from apps.configs.models import Service


class DriftEpisode(models.Model):
    """One stretch of time in which a service differed from its applied revision. The open one is its drift now."""

    class Ending(models.TextChoices):
        REVERTED = "reverted"
        HEALED = "healed"
        NEW_REVISION = "new_revision"
        UNDONE = "undone", "Undone in the cluster"

    service = models.ForeignKey(Service, on_delete=models.CASCADE, related_name="drift_episodes")
    generation = models.PositiveIntegerField()
    differences = models.JSONField()
    started_at = models.DateTimeField()
    answer = models.CharField(max_length=20, choices=Ending, blank=True, help_text="The revert that was asked for.")
    ended_at = models.DateTimeField(null=True)
    ending = models.CharField(max_length=20, choices=Ending, blank=True)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(fields=["service"], condition=models.Q(ended_at=None), name="one_open_episode")
        ]

    def __str__(self) -> str:
        return f"drift of {self.service}"


class Healing(models.Model):
    """What keeps `policy: heal` from acting on a service: a hold, its back-off, or a fight that it gave up."""

    service = models.OneToOneField(Service, on_delete=models.CASCADE, primary_key=True, related_name="healing")
    held_until = models.DateTimeField(null=True)
    held_by = models.ForeignKey(User, on_delete=models.PROTECT, null=True, related_name="+")
    streak = models.PositiveIntegerField(default=0)
    paths = models.JSONField(default=list, help_text="What the last heal put back.")
    last_healed_at = models.DateTimeField(null=True)
    stopped_reason = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"healing of {self.service}"


class Worker(models.Model):
    """A worker process, and when it last said that it is alive."""

    name = models.CharField(max_length=100, primary_key=True)
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name


class WatchLease(models.Model):
    """The worker that watches and sweeps a cluster, until the lease runs out."""

    cluster = models.OneToOneField(Cluster, on_delete=models.CASCADE, primary_key=True, related_name="+")
    holder = models.CharField(max_length=100)
    expires_at = models.DateTimeField()
    versions = models.JSONField(
        default=list, help_text="Kind, namespace or null, and version of each watch's last event."
    )

    def __str__(self) -> str:
        return f"{self.holder} watches {self.cluster}"
