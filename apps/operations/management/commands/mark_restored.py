"""`manage.py mark_restored`, for a restore that left no trace for Modelward to notice."""

from typing import Any

from django.core.management import BaseCommand

from apps.operations.restores.noticing import declare_restore


class Command(BaseCommand):
    help = "Holds every service and open change, as after `modelward restore`. Run it before workers start."

    def handle(self, **options: Any) -> None:
        declare_restore("An admin has marked the database as restored.")
