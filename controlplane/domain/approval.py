"""When a gate has the approvals that it needs."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta


@dataclass(frozen=True)
class Vote:
    """An approval of the present digest, with what its giver is now: roles can be lost between approval and release."""

    for_team: bool
    for_second_team: bool


@dataclass(frozen=True)
class Tally:
    given: int
    missing: int
    second_team_missing: bool

    @property
    def is_met(self) -> bool:
        return not self.missing and not self.second_team_missing


def is_expired(at: datetime, expiry_hours: int | None, now: datetime) -> bool:
    return expiry_hours is not None and (now - at) / timedelta(hours=1) >= expiry_hours


def tally(votes: Iterable[Vote], quorum: int, needs_second_team: bool) -> Tally:
    """Someone in both teams counts for one of them only, or the second team would be no second pair of eyes."""
    counted = list(votes)
    given = sum(vote.for_team for vote in counted)
    second_team_missing = needs_second_team
    if needs_second_team and any(vote.for_second_team and not vote.for_team for vote in counted):
        second_team_missing = False
    elif needs_second_team and any(vote.for_second_team for vote in counted):
        given, second_team_missing = given - 1, False
    return Tally(given, max(0, quorum - given), second_team_missing)


def needs_second_team(above_gpus: int | None, gpus_before: int, gpus_after: int) -> bool:
    return above_gpus is None or gpus_after > max(gpus_before, above_gpus)
