"""Django's `flush`, which empties the whole database and so must get past the audit trail's triggers."""

from typing import Any

from django.core.management.commands import flush
from django.db import connections, transaction

from apps.audit import triggers


class Command(flush.Command):
    def handle(self, **options: Any) -> None:
        connection = connections[options["database"]]
        # One transaction, so that no other connection ever finds the trail unprotected.
        with transaction.atomic(using=connection.alias):
            triggers.remove(connection)
            super().handle(**options)
            triggers.install(connection)
