"""How a client command ends. Pipelines rely on these numbers."""

from enum import IntEnum

from controlplane.cli.remote.showing import is_halted
from controlplane.domain.errors import InvalidInput, ModelwardError, Unavailable
from controlplane.domain.json_types import JsonObject

_GOOD_STATES = ("pending", "approved", "applying", "applied")


class Exit(IntEnum):
    DONE = 0
    REFUSED = 1
    BAD_INPUT = 2
    UNAVAILABLE = 3
    NOT_LANDED = 4
    UNHEALTHY = 5
    INCONCLUSIVE = 6
    TIMED_OUT = 7
    DIFFERENT = 8


def for_error(error: ModelwardError) -> Exit:
    if isinstance(error, Unavailable):
        return Exit.UNAVAILABLE
    return Exit.BAD_INPUT if isinstance(error, InvalidInput) else Exit.REFUSED


def for_change(change: JsonObject) -> Exit:
    """A state or an outcome that a later server adds never passes for success."""
    if change["outcome"] not in (None, "healthy", "inconclusive"):
        return Exit.UNHEALTHY
    if change["state"] not in _GOOD_STATES or is_halted(change):
        return Exit.NOT_LANDED
    return Exit.INCONCLUSIVE if change["outcome"] == "inconclusive" else Exit.DONE
