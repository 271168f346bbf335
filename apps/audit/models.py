"""The audit trail's one table."""

from django.db import models
from django.utils import timezone


class AuditEvent(models.Model):
    """One write. Actor, team and target are text, so that the record outlives them."""

    at = models.DateTimeField(default=timezone.now, db_index=True)
    actor = models.CharField(max_length=200)
    action = models.CharField(max_length=60, db_index=True)
    target = models.CharField(max_length=400, db_index=True)
    team = models.CharField(max_length=63, blank=True, db_index=True, help_text="Empty: for site admins only.")
    detail = models.JSONField(default=dict)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.actor} {self.action} {self.target}"
