"""What the review page and the previews all show of a plan."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest

from apps.changes.impact import impact_of, preset_impact_of
from apps.changes.models import Action, Item
from apps.changes.outlines import in_full
from apps.changes.review import Review
from apps.changes.rollout import Rollout, stages_of
from apps.dashboard.base import PAGE_SIZE
from apps.drift.queries import drift_met_by
from controlplane.domain.drift import Drift

# Each brings its diffs.
_ITEMS_ON_A_PAGE = 20
_MOST_UNFOLDED = 3


@dataclass(frozen=True)
class Entry:
    """What is done to the services of one name. Places that would read the same share a list, led by the first."""

    items: list[Item]
    drift: list[tuple[Item, list[Drift]]]

    @property
    def effects(self) -> list[tuple[list[Item], list[tuple[str, str]]]]:
        """Each with the warnings that not every place has."""
        shared, groups = self.warnings, _grouped(self.items, _effect)
        return [(group, [each for each in _warnings(group[0]) if each not in shared]) for group in groups]

    @property
    def warnings(self) -> list[tuple[str, str]]:
        first, *others = map(_warnings, self.items)
        return [each for each in first if all(each in other for other in others)]

    @property
    def documents(self) -> list[list[Item]]:
        return _grouped((item for item in self.items if item.document_diff), lambda item: item.document_diff)

    @property
    def objects(self) -> list[list[Item]]:
        return _grouped((item for item in self.items if item.diff), lambda item: item.diff)


def plan_context(request: HttpRequest, review: Review) -> dict[str, Any]:
    page = page_of_work(request, review)
    items = in_full(list(page))
    drift = drift_met_by(items)
    entries = [
        Entry(group, [(item, drift[item.service_id]) for item in group if drift.get(item.service_id)])
        for group in _grouped(items, lambda item: (item.name, item.action, bool(item.takes_over)))
    ]
    unchanged = [item for item in review.items if item.action == Action.NONE]
    return {
        "review": review,
        "page": page,
        "entries": entries,
        "unfolds": len(entries) <= _MOST_UNFOLDED,
        "unchanged": in_full(unchanged[:PAGE_SIZE], with_renderings=False),
        "unchanged_count": len(unchanged),
        "stages": stages_with_places(review),
        "impact": impact_of(review),
        "preset_impacts": [preset_impact_of(review, edit) for edit in review.preset_edits],
    }


def page_of_work(request: HttpRequest, review: Review) -> Page[Any]:
    return Paginator(review.work, _ITEMS_ON_A_PAGE).get_page(request.GET.get("page"))


def stages_with_places(review: Review) -> list[tuple[Item, Rollout]]:
    if not review.change.wave_size and not review.paused_gates:
        return []
    stages = stages_of(review.change, review.items)
    firsts = in_full([first for first, _ in stages], with_renderings=False)
    return list(zip(firsts, (counts for _, counts in stages), strict=False))


def _warnings(item: Item) -> list[tuple[str, str]]:
    """Each with its field. Under the service's own heading, it need not be named again."""
    return [(each["field"], each["message"].removeprefix(f"For {item}: ")) for each in item.warnings]


def _effect(item: Item) -> str:
    return repr((item.summary, _warnings(item), item.dry_run, item.verification_policy, item.promoted_from_id))


def _grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    groups: dict[Hashable, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return list(groups.values())
