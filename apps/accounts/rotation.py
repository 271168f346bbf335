"""Encrypting every stored credential again, with the first key."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.apps import apps
from django.db import transaction
from django.db.models import Model

from apps.accounts.sealing import SealedField
from apps.audit.actions import SHELL, record
from controlplane.domain.errors import Unavailable


@transaction.atomic
def reseal_all(keys: list[str]) -> int:
    """Returns how many values it encrypted. If any cannot be opened, none is changed."""
    cipher = MultiFernet([Fernet(key) for key in keys])
    count, unreadable = 0, []
    for model, field in _sealed_fields():
        rows = model._base_manager
        # Locked, so that a credential which someone enters meanwhile is not overwritten by the old one.
        for pk, sealed in list(rows.select_for_update().filter(**{f"{field}__gt": ""}).values_list("pk", field)):
            try:
                count += rows.filter(pk=pk).update(**{field: cipher.rotate(sealed).decode()})
            except InvalidToken:
                unreadable.append(f"{model._meta.verbose_name} {rows.get(pk=pk)}")
    if unreadable:
        raise Unavailable(
            f"Nothing was changed: no key opens the credentials of {', '.join(unreadable)}. "
            "Add the old key after the new one, or enter those credentials again."
        )
    record(SHELL, "keys.rotated", "stored credentials", count=count)
    return count


def unreadable_with(keys: list[str]) -> list[tuple[Model, str]]:
    """The rows, each with a field's name, whose credential none of the keys opens."""
    cipher, found = MultiFernet([Fernet(key) for key in keys]), []
    for model, field in _sealed_fields():
        for row in model._base_manager.filter(**{f"{field}__gt": ""}):
            try:
                cipher.decrypt(getattr(row, field))
            except InvalidToken:
                found.append((row, field))
    return found


@transaction.atomic
def forget_unreadable(keys: list[str]) -> list[str]:
    """For when a key is lost. Returns the names of what now has no credential."""
    names = []
    for row, field in unreadable_with(keys):
        type(row)._base_manager.filter(pk=row.pk).update(**{field: ""})
        names.append(f"{row._meta.verbose_name} {row}")
    if names:
        record(SHELL, "keys.credentials_forgotten", "stored credentials", of=names)
    return names


def _sealed_fields() -> Iterator[tuple[type[Model], str]]:
    for model in apps.get_models():
        yield from ((model, field.name) for field in model._meta.local_fields if isinstance(field, SealedField))


def prepend_new_key(path: Path, old_keys: list[str]) -> list[str]:
    """Returns the file's keys. The old ones stay, so that a crash at any point loses nothing."""
    keys = [Fernet.generate_key().decode(), *old_keys]
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:
        draft.write("".join(f"{key}\n" for key in keys))
        draft.flush()
        os.fsync(draft.fileno())
    Path(draft.name).replace(path)
    return keys
