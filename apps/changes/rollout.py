"""How far a change has come, counted over the items that one user sees."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from apps.changes.models import UNRELEASED, Action, Change, Gate, Item, Outcome, State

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


def rollout_of(change: Change, gates: Sequence[Gate], items: Sequence[Item]) -> Rollout:
    # An amendment's item for a service replaces the earlier one.
    latest = {(item.namespace_id, item.name): item for item in items if item.action != Action.NONE}.values()
    counts = Counter(map(progress_of, latest))
    paused = paused_gates(gates, items)
    if paused:
        state = "paused" if all(gate.paused_by_id for gate in paused) else "stopped"
    else:
        state = next((each for each in ("rolling", "waiting") if counts[each]), "done")
    return Rollout(state, change.wave_size, len(latest), **counts)


def stages_of(change: Change, items: Sequence[Item]) -> list[tuple[Item, Rollout]]:
    """In their order, each with one of its items, which names the place."""
    work = sorted((item for item in items if item.action != Action.NONE), key=lambda item: item.stage)
    stages = [list(members) for _, members in groupby(work, key=lambda item: item.stage)]
    return [(members[0], rollout_of(change, [], members)) for members in stages]


def paused_gates(gates: Sequence[Gate], items: Sequence[Item]) -> list[Gate]:
    unfinished = {item.gate_id for item in items if item.state in UNRELEASED}
    return [gate for gate in gates if gate.paused_at and gate.pk in unfinished]


def progress_of(item: Item) -> str:
    """The name of the count of a Rollout that it belongs to."""
    if item.state in UNRELEASED:
        return "waiting"
    if item.state == State.APPLYING or (item.state == State.APPLIED and not item.outcome):
        return "rolling"
    if item.state == State.FAILED or item.outcome in (Outcome.UNHEALTHY, Outcome.ROLLED_BACK):
        return "failed"
    if item.state != State.APPLIED:
        return "skipped"
    return "succeeded" if item.outcome == Outcome.HEALTHY else "inconclusive"
