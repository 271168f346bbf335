"""How far a change has come, counted over the items that one user sees."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from apps.changes.models import UNRELEASED, Action, Change, Gate, Outcome, State
from apps.changes.outlines import AnyItem

STATES = ("waiting", "rolling", "paused", "stopped", "done")


@dataclass(frozen=True)
class Rollout:
    state: str
    wave_size: int | None
    total: int
    waiting: int = 0
    rolling: int = 0
    succeeded: int = 0
    inconclusive: int = 0
    failed: int = 0
    skipped: int = 0

    @property
    def finished(self) -> int:
        return self.total - self.waiting - self.rolling

    @property
    def by_progress(self) -> list[tuple[str, int]]:
        names = ("waiting", "rolling", "succeeded", "inconclusive", "failed", "skipped")
        return [(name, getattr(self, name)) for name in names]


def rollout_of(change: Change, gates: Sequence[Gate], items: Sequence[AnyItem]) -> Rollout:
    # An amendment's item for a service replaces the earlier one.
    latest = {(item.namespace_id, item.name): item for item in items if item.action != Action.NONE}.values()
    pausers = [gate.paused_by_id for gate in paused_gates(gates, items)]
    return rollout_from(change, Counter((item.state, item.outcome) for item in latest), pausers)


def rollout_from(change: Change, standings: Counter[tuple[str, str]], pausers: Sequence[int | None]) -> Rollout:
    """From how many items have each state and outcome, and who halted each halted gate: None for a failure."""
    counts: Counter[str] = Counter()
    for standing, count in standings.items():
        counts[progress_of(*standing)] += count
    if pausers:
        state = "paused" if all(pausers) else "stopped"
    else:
        state = next((each for each in ("rolling", "waiting") if counts[each]), "done")
    return Rollout(state, change.wave_size, counts.total(), **counts)


def stages_of(change: Change, items: Sequence[AnyItem]) -> list[tuple[AnyItem, Rollout]]:
    """In their order, each with one of its items, which names the place."""
    work = sorted((item for item in items if item.action != Action.NONE), key=lambda item: item.stage)
    stages = [list(members) for _, members in groupby(work, key=lambda item: item.stage)]
    return [(members[0], rollout_of(change, [], members)) for members in stages]


def paused_gates(gates: Sequence[Gate], items: Sequence[AnyItem]) -> list[Gate]:
    unfinished = {item.gate_id for item in items if item.state in UNRELEASED}
    return [gate for gate in gates if gate.paused_at and gate.pk in unfinished]


def progress_of(state: str, outcome: str) -> str:
    """The name of the count of a Rollout that an item belongs to."""
    if state in UNRELEASED:
        return "waiting"
    if state == State.APPLYING or (state == State.APPLIED and not outcome):
        return "rolling"
    if state == State.FAILED or outcome in (Outcome.UNHEALTHY, Outcome.ROLLED_BACK):
        return "failed"
    if state != State.APPLIED:
        return "skipped"
    return "succeeded" if outcome == Outcome.HEALTHY else "inconclusive"
