"""The audit trail's one table."""

from typing import Any, NoReturn

from django.db import IntegrityError, models
from django.utils import timezone

APPEND_ONLY = "The audit trail is append-only."


class AppendOnlyQuerySet(models.QuerySet["AuditEvent"]):
    def update(self, **values: Any) -> NoReturn:
        raise IntegrityError(APPEND_ONLY)

    def delete(self) -> NoReturn:
        raise IntegrityError(APPEND_ONLY)


class AuditEvent(models.Model):
    """One write. Actor, team and target are text, so that the record outlives them."""

    at = models.DateTimeField(default=timezone.now, db_index=True)
    actor = models.CharField(max_length=200, db_index=True)
    action = models.CharField(max_length=60, db_index=True)
    target = models.CharField(max_length=400, db_index=True)
    team = models.CharField(max_length=63, blank=True, db_index=True, help_text="Empty: for site admins only.")
    detail = models.JSONField(default=dict)

    objects = AppendOnlyQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.actor} {self.action} {self.target}"

    def save(self, **options: Any) -> None:
        if not self._state.adding:
            raise IntegrityError(APPEND_ONLY)
        super().save(**{**options, "force_insert": True})

    def delete(self, *arguments: Any, **options: Any) -> NoReturn:
        raise IntegrityError(APPEND_ONLY)
