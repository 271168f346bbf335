"""Telling whoever waits for a plan how far it has come."""

from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

from apps.changes.models import PlanStep

Each = TypeVar("Each")

# Takes the step, how much of it is done, and its total. It is called often, outside transactions, and may raise.
OnProgress = Callable[[PlanStep, int, int], None]


def unwatched(step: PlanStep, done: int, total: int) -> None:
    """For a caller who simply waits."""


def counted(step: PlanStep, things: Collection[Each], on_progress: OnProgress) -> Iterator[Each]:
    for done, each in enumerate(things):
        on_progress(step, done, len(things))
        yield each
