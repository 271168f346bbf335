"""What a change does to all its services together, counted without loading each in full."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from apps.changes.models import Action, Item, PresetEdit
from apps.changes.queries import visible_items
from apps.changes.review import Review
from controlplane.domain.preset_overrides import override_finder


@dataclass(frozen=True)
class Impact:
    services: int
    restarts: int
    gpus_before: int
    gpus_after: int
    # Of the services that could have one, which a deleted one cannot.
    dry_runs: int
    dry_runs_passed: int
    with_warnings: int


class Override(NamedTuple):
    service: int | None
    label: str
    paths: list[str]


@dataclass(frozen=True)
class PresetImpact:
    edit: PresetEdit
    services: int
    changed: int
    restarts: int
    overrides: list[Override]


def impact_of(review: Review) -> Impact:
    work = review.work
    if review.change.pk:
        stored = visible_items(review.user).filter(change=review.change).exclude(action=Action.NONE)
        rows = list(stored.values_list("base_revision__rendering__gpus", "rendering__gpus", "dry_run", "warnings"))
    else:
        rows = [(item.gpus_before, item.gpus_after, item.dry_run, item.warnings) for item in _whole(work)]
    return Impact(
        services=len(work),
        restarts=sum(item.restarts for item in work),
        gpus_before=sum(before or 0 for before, *_ in rows),
        gpus_after=sum(after or 0 for _, after, *_ in rows),
        dry_runs=sum(item.action != Action.DELETE for item in work),
        dry_runs_passed=sum(dry_run == "passed" for *_, dry_run, _ in rows),
        with_warnings=sum(bool(warnings) for *_, warnings in rows),
    )


def preset_impact_of(review: Review, edit: PresetEdit) -> PresetImpact:
    rows: list[tuple[Any, ...]]
    if review.change.pk:
        stored = visible_items(review.user).filter(change=review.change, rendering__preset_version=edit.version)
        place = ("namespace__cluster__name", "namespace__name", "name")
        rows = list(stored.values_list("action", "restarts", "rendering__values", "service", *place))
    else:
        rows = [
            (item.action, item.restarts, item.rendering.values, item.service_id, str(item))
            for item in _whole(review.items)
            if item.rendering and item.rendering.preset_version is edit.version
        ]
    find = override_finder(edit.version.spec)
    overrides = (Override(service, "/".join(names), find(values)) for _, _, values, service, *names in rows)
    return PresetImpact(
        edit,
        services=len(rows),
        changed=sum(action != Action.NONE for action, *_ in rows),
        restarts=sum(restarts for _, restarts, *_ in rows),
        overrides=[each for each in overrides if each.paths],
    )


def _whole(items: Sequence[object]) -> list[Item]:
    """Nothing in a plan is in outline."""
    return [item for item in items if isinstance(item, Item)]
