"""The app's configuration, and its part of `manage.py check --deploy`."""

from typing import Any

from django.apps import AppConfig
from django.conf import settings
from django.core import checks


def keys_come_from_the_environment(**options: Any) -> list[checks.CheckMessage]:
    if settings.ENCRYPTION_KEY_FILE is None:
        return []
    message = "The encryption key is a file in the data directory, which other hosts cannot read."
    return [checks.Warning(message, hint="Set MODELWARD_ENCRYPTION_KEYS.", id="accounts.W001")]


class AccountsConfig(AppConfig):
    name = "apps.accounts"

    def ready(self) -> None:
        checks.register(keys_come_from_the_environment, checks.Tags.security, deploy=True)
