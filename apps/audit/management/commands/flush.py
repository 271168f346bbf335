"""Django's `flush`, which empties the whole database and so must get past the audit trail's triggers."""

from typing import Any

from django.core.management.commands import flush
from django.db import connections

from apps.audit import triggers


class Command(flush.Command):
    def handle(self, **options: Any) -> None:
        with triggers.suspended(connections[options["database"]]):
            super().handle(**options)
