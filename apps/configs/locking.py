"""The one lock under which changes, targets and statuses are written."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from django.db import connection, transaction

from apps.clusters.models import Installation

# A holder that is paused or cut off would stop every other process, so PostgreSQL ends its session. The first setting
# is for a holder that sends nothing more, the second for one that stops reading an answer.
_END_A_SILENT_HOLDER = "SET LOCAL idle_in_transaction_session_timeout = '15s'; SET LOCAL tcp_user_timeout = '15s'"
# Only one thread of a process queues in the database. Otherwise a paused process would hold the lock once for each.
_turn = threading.Lock()


@contextmanager
def workflow_lock() -> Iterator[None]:
    """A transaction that runs alone among its kind, as every one does on SQLite.

    Releasing one change supersedes others and a delivery settles many, so locks on single rows would deadlock. These
    transactions are short and make no network call.
    """
    with ExitStack() as turn:
        # An open transaction may hold what the thread with the turn is waiting for.
        if not connection.in_atomic_block:
            turn.enter_context(_turn)
        with transaction.atomic():
            transaction.on_commit(turn.close)
            if connection.vendor == "postgresql":
                with connection.cursor() as cursor:
                    cursor.execute(_END_A_SILENT_HOLDER)
            Installation.objects.select_for_update().get_or_create(pk=1)
            yield
