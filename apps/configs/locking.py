"""The one lock under which changes, targets and statuses are written."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from apps.clusters.models import Installation


@contextmanager
def workflow_lock() -> Iterator[None]:
    """A transaction that runs alone among its kind, as every one does on SQLite.

    Releasing one change supersedes others and a delivery settles many, so locks on single rows would deadlock. These
    transactions are short and make no network call.
    """
    with transaction.atomic():
        Installation.objects.select_for_update().get_or_create(pk=1)
        yield
