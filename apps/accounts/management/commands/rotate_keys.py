"""`manage.py rotate_keys`. docs/settings.md has the procedure."""

from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from apps.accounts.rotation import forget_unreadable, prepend_new_key, reseal_all
from controlplane.domain.errors import Unavailable


class Command(BaseCommand):
    help = "Encrypts every stored credential again with the first key, so that the other keys can be dropped."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--new-key", action="store_true", help="first add a new key to the key file; stop Modelward before"
        )
        parser.add_argument("--forget-lost", action="store_true", help="first erase the credentials that no key opens")

    def handle(self, *, new_key: bool, forget_lost: bool, **options: Any) -> None:
        keys, key_file = settings.ENCRYPTION_KEYS, settings.ENCRYPTION_KEY_FILE
        if new_key:
            if key_file is None:
                raise CommandError("Put the new key first in MODELWARD_ENCRYPTION_KEYS instead.", returncode=2)
            keys = prepend_new_key(key_file, keys)
        for name in forget_unreadable(keys) if forget_lost else []:
            self.stdout.write(f"Enter the credential of {name} again.")
        try:
            count = reseal_all(keys)
        except Unavailable as error:
            raise CommandError(error.detail) from None
        self.stdout.write(f"Credentials encrypted with the first key: {count}. Only older backups need other keys.")
