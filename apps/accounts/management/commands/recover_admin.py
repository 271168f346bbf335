"""`manage.py recover_admin`, for when no site admin can sign in."""

from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from apps.accounts.passwords import recover_admin
from controlplane.domain.errors import ModelwardError
from controlplane.domain.names import check_username


class Command(BaseCommand):
    help = "Makes a user an active site admin, creating them if need be, and prints their new password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", nargs="?", default="admin", help="default: admin")

    def handle(self, *, username: str, **options: Any) -> None:
        try:
            check_username(username)
            password = recover_admin(username)
        except ModelwardError as error:
            raise CommandError(error.detail, returncode=2) from None
        self.stdout.write(f"The password of {username} is now: {password}")
