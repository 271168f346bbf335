"""Where notifications go, and the outbox that is also their log."""

import uuid

from django.db import models
from django.utils import timezone

from apps.accounts.models import Team
from apps.accounts.sealing import SealedField

EVENTS = {
    "review_requested": "Review requested",
    "applied": "Applied",
    "failed": "Failed",
    "verdict": "Verification did not pass",
    "rolled_back": "Automatic rollback",
    "stopped": "Rollout stopped",
    "drift": "Drift",
    "emergency": "Emergency",
}
TEST_EVENT = "test"


class Kind(models.TextChoices):
    EMAIL = "email", "E-mail"
    SLACK = "slack", "Slack-style webhook"
    WEBHOOK = "webhook", "Signed webhook"


class Channel(models.Model):
    """A destination for the chosen events of one team, or of every team."""

    team = models.ForeignKey(Team, on_delete=models.CASCADE, null=True, related_name="+", help_text="None: all.")
    name = models.CharField(max_length=100)
    kind = models.CharField(max_length=20, choices=Kind)
    events = models.JSONField(default=list)
    enabled = models.BooleanField(default=True)
    recipients = models.JSONField(default=list, help_text="E-mail addresses.")
    to_approvers = models.BooleanField(default=False, help_text="Also mail the team's approvers and owners.")
    credentials = SealedField(blank=True, help_text="A webhook's url and signing_secret.")

    class Meta:
        ordering = ["name", "id"]

    def __str__(self) -> str:
        return self.name

    @property
    def event_labels(self) -> list[str]:
        return [label for event, label in EVENTS.items() if event in self.events]


class State(models.TextChoices):
    PENDING = "pending"
    SENT = "sent"
    FAILED = "failed"


class Delivery(models.Model):
    """One notification for one webhook or one e-mail address."""

    team = models.ForeignKey(Team, on_delete=models.CASCADE, null=True, related_name="+", help_text="Who sees it.")
    # No constraint: deleting a channel keeps its log, and cannot fail a transaction that is notifying it.
    webhook = models.ForeignKey(Channel, on_delete=models.DO_NOTHING, db_constraint=False, null=True, related_name="+")
    recipient = models.EmailField(blank=True)
    channel_name = models.CharField(max_length=100)

    key = models.UUIDField(default=uuid.uuid4, help_text="Lets a receiver drop a repeat.")
    event = models.CharField(max_length=40)
    teams = models.JSONField(default=list)
    title = models.CharField(max_length=200)
    text = models.TextField(blank=True)
    path = models.TextField()
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    state = models.CharField(max_length=20, choices=State, default=State.PENDING)
    attempts = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now, help_text="Moved ahead during an attempt, as its lease.")
    queued_until = models.DateTimeField(null=True, help_text="Until then, a task is expected to deal with it.")
    sent_at = models.DateTimeField(null=True)
    error = models.CharField(max_length=300, blank=True)

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["state", "due_at"], name="deliveries_due")]

    def __str__(self) -> str:
        return f"{self.event} to {self.channel_name}"
