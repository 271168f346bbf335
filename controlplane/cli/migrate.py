"""`modelward migrate`: brings a production database up to date, and makes its first admin."""

import argparse

from controlplane import variables
from controlplane.cli import production


def add_arguments(parser: argparse.ArgumentParser) -> None:
    production.add_wait(parser)


def run(arguments: argparse.Namespace) -> int:
    production.set_up(serving=False)
    from django.conf import settings

    from apps.accounts.actions import ensure_first_admin
    from apps.accounts.models import User
    from apps.operations import startup

    applied = startup.migrate(arguments.wait)
    # A generated password would end up in the container's log.
    if not settings.FIRST_ADMIN_PASSWORD and not User.objects.exists():
        variables.stop("MODELWARD_ADMIN_PASSWORD", "There is no user yet. Set it to the password that admin will have.")
    ensure_first_admin()
    print(f"The database is up to date. Migrations applied: {applied}.")
    return 0
