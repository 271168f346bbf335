"""Which services of a change may start now, when they must not all restart together."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

_LEAST_DEFAULT = 5


@dataclass(frozen=True)
class Member:
    """One item of a change. One that is not `paced` keeps to the order, but needs no room in a wave."""

    id: int
    stage: int
    paced: bool


def default_wave_size(*, restarts: int, verified: int, places: int) -> int | None:
    """None for a change that needs no waves: few of its services restart, and no verdict could spare the others."""
    size = max(_LEAST_DEFAULT, math.ceil(restarts / 10))
    return size if restarts > size or verified > 1 or (verified and places > 1) else None


def admitted(size: int, rolling: Sequence[Member], ready: Sequence[Member]) -> list[int]:
    """Of those that are `ready`, in their order, the ones whose turn it is.

    A wave starts only when the last one is over, or the rest would stream past a service that is slow to fail.
    """
    stage = min((each.stage for each in (*rolling, *ready)), default=0)
    room = 0 if any(each.paced for each in rolling) else size
    chosen = []
    for each in ready:
        if each.stage == stage and (room > 0 or not each.paced):
            chosen.append(each.id)
            room -= each.paced
    return chosen
