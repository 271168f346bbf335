"""Adding this process's counts to the database's."""

from contextlib import suppress

from django.db import Error, transaction
from django.db.models import F

from apps.operations.models import Tally
from controlplane import tallies


def store() -> None:
    """It makes no query when nothing was counted. While the database is away, the counts wait."""
    with suppress(Error), tallies.handing_over() as counts:
        if counts:
            with transaction.atomic():
                # In one order everywhere, so that two processes cannot deadlock.
                for name, amount in sorted(counts.items()):
                    Tally.objects.get_or_create(name=name)
                    Tally.objects.filter(name=name).update(value=F("value") + amount)
