"""The first few rows of a list that may be long."""

from dataclasses import dataclass, field
from typing import Generic, TypeVar

from django.db.models import Model, QuerySet

SHOWN = 5

_Row = TypeVar("_Row")
_Stored = TypeVar("_Stored", bound=Model)


@dataclass(frozen=True)
class Excerpt(Generic[_Row]):
    count: int = 0
    rows: list[_Row] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.rows)

    @property
    def has_more(self) -> bool:
        return self.count > len(self.rows)


def excerpt_of(rows: QuerySet[_Stored]) -> Excerpt[_Stored]:
    first = list(rows[:SHOWN])
    return Excerpt(len(first) if len(first) < SHOWN else rows.count(), first)
