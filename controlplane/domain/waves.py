"""Which services of a change may start now, when they must not all restart together."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from controlplane.domain.errors import InvalidInput

LARGEST_WAVE = 10_000
_LEAST_DEFAULT = 5


@dataclass(frozen=True)
class Member:
    """One item of a change. One that is not `paced` keeps to the order, but needs no room in a wave."""

    id: int
    stage: int
    paced: bool


def wave_size(asked: int | None, *, restarts: int, verified: int) -> int | None:
    """None for a change that needs no waves: few of its services restart, and no verdict is there to wait for."""
    if asked is not None:
        if not 1 <= asked <= LARGEST_WAVE:
            raise InvalidInput.at("wave_size", f"Give a number from 1 to {LARGEST_WAVE}, or leave it out.")
        return asked
    size = max(_LEAST_DEFAULT, math.ceil(restarts / 10))
    return size if restarts > size or verified > 1 else None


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
