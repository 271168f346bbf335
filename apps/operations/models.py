"""What Modelward counts about itself, and what it knows of the last restore."""

from django.db import models

from apps.changes.models import Change
from apps.clusters.models import Cluster
from apps.configs.models import Service


class Tally(models.Model):
    """One counter, summed over every process that there has been."""

    name = models.CharField(max_length=60, primary_key=True)
    value = models.FloatField(default=0)

    class Meta:
        verbose_name_plural = "tallies"

    def __str__(self) -> str:
        return self.name


class Continuity(models.Model):
    """Which physical database this data was last seen in, and the last restore, in one row."""

    storage = models.JSONField(default=dict)
    restored_at = models.DateTimeField(null=True)
    data_as_of = models.DateTimeField(null=True, help_text="The last audit event that the restored data held.")
    cause = models.TextField(blank=True)

    def __str__(self) -> str:
        return "continuity"


class Hold(models.Model):
    """How the cluster differs from the database, for a service whose delivery is held."""

    class Finding(models.TextChoices):
        UNCHECKED = "unchecked", "Not compared yet"
        DIFFERENT = "different", "Differs in the cluster"
        ABSENT = "absent", "Not in the cluster"
        UNMANAGED = "unmanaged", "No longer Modelward's"
        PRESENT = "present", "Due for deletion, and still running"

    service = models.OneToOneField(Service, on_delete=models.CASCADE, primary_key=True, related_name="hold")
    finding = models.CharField(max_length=20, choices=Finding, default=Finding.UNCHECKED)
    differences = models.JSONField(default=list)
    problem = models.TextField(blank=True, help_text="Why the last comparison could not be made.")
    generation = models.PositiveIntegerField(default=0, help_text="The service's, when it was compared.")
    due_at = models.DateTimeField(db_index=True)
    change = models.ForeignKey(
        Change, on_delete=models.SET_NULL, null=True, related_name="+", help_text="It keeps the cluster's state."
    )

    class Meta:
        ordering = ["service_id"]

    def __str__(self) -> str:
        return f"hold on {self.service}"


class Census(models.Model):
    """The services that a cluster ran for this installation at the last restore, of which the database knew nothing."""

    cluster = models.OneToOneField(Cluster, on_delete=models.CASCADE, primary_key=True, related_name="+")
    due_at = models.DateTimeField(null=True)
    unknown = models.JSONField(default=list, help_text="Pairs of namespace and name.")

    class Meta:
        verbose_name_plural = "censuses"

    def __str__(self) -> str:
        return f"census of {self.cluster}"
