"""The pass that an environment may require in the one before it. Planning warns of it, and releasing waits for it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import Q

from apps.changes.models import Item, Verdict
from apps.configs.models import Revision
from controlplane.domain.content import content_of
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import title_of
from controlplane.domain.targets import pod_templates

_JUDGED = (Verdict.PASSED, Verdict.FAILED)

# A service's name, its team, and an environment.
_Key = tuple[str, int, int | None]


class _Run(NamedTuple):
    """A revision that was judged or replaced."""

    revision_id: int
    verdict: str
    spec: JsonObject
    replaced_by_id: int | None
    replacing_spec: JsonObject


def verdict_of(revision: Revision) -> str:
    """Empty if it was not verified, or not yet."""
    return next((item.verdict for item in revision.items.all()), "")


def missing_passes(items: Sequence[Item]) -> list[str]:
    """For each item, why it must wait, or nothing. One query serves them all."""
    contents = [_content_to_pass(item) for item in items]
    runs = _runs_before([item for item, content in zip(items, contents, strict=True) if content is not None])
    return [
        "" if content is None else _reason(item, _lack(content, runs[_key_of(item)]))
        for item, content in zip(items, contents, strict=True)
    ]


def _content_to_pass(item: Item) -> JsonObject | None:
    if not item.namespace.environment.requires_pass or item.rendering is None or item.restores_id:
        return None
    content = content_of(item.rendering.effective_spec)
    is_unchanged = item.base_revision and content_of(item.base_revision.rendering.effective_spec) == content
    return None if is_unchanged or _runs_already(item) else content


def _runs_already(item: Item) -> bool:
    """An import takes its workloads as it finds them."""
    return bool(item.takes_over) and not pod_templates(
        [body for body in item.objects_to_apply if title_of(body) not in item.takes_over]
    )


def _key_of(item: Item) -> _Key:
    return item.name, item.namespace.team_id, item.namespace.environment.follows_id


def _runs_before(items: Sequence[Item]) -> dict[_Key, list[_Run]]:
    """Those of the items' namesakes in the environments before theirs, the latest first."""
    runs: dict[_Key, list[_Run]] = defaultdict(list)
    if not items:
        return runs
    names, teams, environments = map(set, zip(*map(_key_of, items), strict=True))
    earlier = Item.objects.filter(
        Q(verdict__in=_JUDGED) | Q(revision__replaced_by__isnull=False),
        revision__isnull=False,
        name__in=names,
        namespace__team__in=teams,
        gate__environment__in=environments,
    )
    rows = earlier.order_by("-revision_id").values_list(
        *("name", "namespace__team", "gate__environment"),
        *("revision", "verdict", "rendering__effective_spec"),
        *("revision__replaced_by", "revision__replaced_by__rendering__effective_spec"),
    )
    for name, team, environment, *run in rows:
        runs[name, team, environment].append(_Run(*run))
    return runs


def _lack(content: JsonObject, runs: Sequence[_Run]) -> str:
    alike = [run for run in runs if content_of(run.spec) == content]
    # The latest word counts: what was rolled back for want of memory can pass with more.
    undone_at = max(
        (run.replaced_by_id for run in alike if run.replaced_by_id and content_of(run.replacing_spec) != content),
        default=0,
    )
    # An inconclusive verdict, after scaling at night for instance, takes nothing from an earlier one.
    for run in alike:
        if run.verdict in _JUDGED and run.revision_id > undone_at:
            return "" if run.verdict == Verdict.PASSED else "failed its verification"
    return "was rolled back or replaced by a hotfix" if undone_at else "has not passed verification yet"


def _reason(item: Item, lack: str) -> str:
    environment = item.namespace.environment
    return lack and f"{environment} requires a pass in {environment.follows}, where this content {lack}."
