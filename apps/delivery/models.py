"""The work that is still to do for each service, and the objects that it has put into its cluster."""

from django.db import models

from apps.clusters.models import Namespace
from apps.configs.models import Service


class Delivery(models.Model):
    """One service's pending work, and the lease of the worker that is doing it."""

    service = models.OneToOneField(Service, on_delete=models.CASCADE, primary_key=True, related_name="delivery")
    due_at = models.DateTimeField(null=True, db_index=True)
    # Raised with each request, so that finishing one attempt cannot swallow a request made during it.
    requests = models.PositiveIntegerField(default=0)
    revert_requested = models.BooleanField(default=False)
    attempts = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)
    gave_up = models.BooleanField(default=False)
    held = models.BooleanField(default=False, db_index=True, help_text="The cluster may be newer, as after a restore.")
    lease = models.CharField(max_length=32, blank=True, db_index=True)
    lease_expires_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name_plural = "deliveries"

    def __str__(self) -> str:
        return f"delivery of {self.service}"


class InventoryEntry(models.Model):
    """One object that a service owns. It is written before the object, so that no crash can orphan one."""

    service = models.ForeignKey(Service, on_delete=models.CASCADE, related_name="inventory")
    namespace = models.ForeignKey(Namespace, on_delete=models.CASCADE, related_name="+")
    kind = models.CharField(max_length=63)
    name = models.CharField(max_length=253)
    uid = models.CharField(max_length=64, blank=True)
    fingerprint = models.CharField(max_length=64, blank=True, help_text="Of the last live object found free of drift.")
    last_drift = models.JSONField(null=True, help_text="The last state that had drifted, and its differences.")

    class Meta:
        verbose_name_plural = "inventory entries"
        constraints = [models.UniqueConstraint(fields=["namespace", "kind", "name"], name="one_owner_for_an_object")]

    def __str__(self) -> str:
        return f"{self.kind}/{self.name}"
