"""Finding anything by a part of its name, as far as the user may see it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Any, TypeVar

from django.db.models import Model, Q, QuerySet
from django.db.models.functions import Length

from apps.accounts.models import User
from apps.accounts.queries import visible_teams
from apps.changes.queries import visible_changes
from apps.clusters.queries import visible_clusters, visible_environments
from apps.configs.queries import visible_presets, visible_services
from controlplane.domain.plain_text import storable

MAX_LENGTH = 200
MAX_SERVICES = 8
MAX_OTHERS = 4
_MAX_WORDS = 6
_MAX_ID_DIGITS = 18
_BY_NAME: dict[str, Callable[[User], QuerySet[Any]]] = {
    "cluster": visible_clusters,
    "environment": visible_environments,
    "team": visible_teams,
}

_Row = TypeVar("_Row", bound=Model)


@dataclass(frozen=True)
class Match:
    kind: str
    id: int | None  # None for what the API addresses by name
    name: str
    detail: str
    page: str


def search(user: User, text: str) -> list[Match]:
    """Every word must occur. Services come first, and within a kind the shortest name, which is the closest."""
    words = storable(text[:MAX_LENGTH]).replace("/", " ").split()[:_MAX_WORDS]
    if not words:
        return []
    services = _having(words, visible_services(user), "name", "namespace__name", "namespace__cluster__name")
    matches = [
        Match("service", each.pk, each.name, str(each.namespace), each.get_absolute_url())
        for each in services.order_by(Length("name"), "name", "id")[:MAX_SERVICES]
    ]
    matches += _changes(user, words)
    matches += [
        Match("preset", each.pk, each.name, str(each.team or "everyone"), each.get_absolute_url())
        for each in _closest(words, visible_presets(user))
    ]
    for kind, visible in _BY_NAME.items():
        names = _closest(words, visible(user)).prefetch_related(None).values_list("name", flat=True)
        matches += [Match(kind, None, name, "", f"/{kind}s/{name}/") for name in names]
    return matches


def _changes(user: User, words: list[str]) -> list[Match]:
    """The one with that number, and then the newest with that title."""
    changes, number = visible_changes(user), " ".join(words).removeprefix("#")
    numbered = list(changes.filter(pk=number)) if number.isdecimal() and len(number) <= _MAX_ID_DIGITS else []
    titled = [each for each in _having(words, changes, "title").order_by("-id")[:MAX_OTHERS] if each not in numbered]
    return [
        Match("change", each.pk, each.title, f"#{each.pk}, {each.state}", each.get_absolute_url())
        for each in numbered + titled
    ]


def _closest(words: list[str], rows: QuerySet[_Row]) -> QuerySet[_Row]:
    return _having(words, rows, "name").order_by(Length("name"), "name")[:MAX_OTHERS]


def _having(words: list[str], rows: QuerySet[_Row], *fields: str) -> QuerySet[_Row]:
    return rows.filter(*(reduce(or_, (Q(**{f"{field}__icontains": word}) for field in fields)) for word in words))
