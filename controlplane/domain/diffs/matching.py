"""Matching two sequences in bounded time."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import Match, SequenceMatcher


@dataclass
class Effort:
    """How many comparisons are left. Several matchers may share one."""

    left: int = 500_000


class Matcher(SequenceMatcher[str]):
    """difflib can take cubic time. Once the effort is spent, this calls the rest replaced: coarse, but still true."""

    def __init__(self, before: Sequence[str], after: Sequence[str], effort: Effort) -> None:
        super().__init__(None, before, after)
        self._before, self._effort = before, effort

    def find_longest_match(self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None) -> Match:
        if self._effort.left > 0:
            places: dict[str, list[int]] = vars(self)["b2j"]
            self._effort.left -= sum(len(places.get(each, ())) + 1 for each in self._before[alo:ahi])
        return super().find_longest_match(alo, ahi, blo, bhi) if self._effort.left > 0 else Match(alo, blo, 0)
