"""The steps that every write to a place shares: take the lock, check the row, save only what changed."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.core.exceptions import ObjectDoesNotExist, ValidationError
from django.db import transaction
from django.db.models import PROTECT, ForeignObjectRel, Model

from apps.clusters.models import Installation
from controlplane.domain.errors import InvalidInput, NotFound, Problem


@contextmanager
def writing(*rows: Model) -> Iterator[None]:
    """A transaction in which `rows` are fresh. These writes are rare and their rules span rows, so they take turns."""
    with transaction.atomic():
        Installation.objects.select_for_update().get_or_create(pk=1)
        for row in rows:
            try:
                row.refresh_from_db()
            except ObjectDoesNotExist:
                raise NotFound from None
        yield


def require_valid(row: Model) -> None:
    try:
        row.clean_fields()
    except ValidationError as error:
        found = error.message_dict.items()
        raise InvalidInput.of(Problem(message, field) for field, messages in found for message in messages) from None


def save_changes(row: Model, values: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Writes only the columns that differ, since workers own others. Returns their old and new values."""
    changed = {name: value for name, value in values.items() if getattr(row, name) != value}
    changes = {name: {"from": getattr(row, name), "to": value} for name, value in changed.items()}
    for name, value in changed.items():
        setattr(row, name, value)
    require_valid(row)
    row.save(update_fields=list(changed))
    return changes


def is_in_use(row: Model) -> bool:
    """Whether a row of any layer, such as a service or a change, could not do without this one."""
    return any(
        relation.field.model._default_manager.filter(**{relation.field.name: row}).exists()
        for relation in row._meta.get_fields(include_hidden=True)
        if isinstance(relation, ForeignObjectRel) and relation.on_delete is PROTECT
    )
