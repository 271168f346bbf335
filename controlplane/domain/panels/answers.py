"""What Prometheus answers, as plain values."""

from collections.abc import Container, Iterable
from dataclasses import dataclass, replace

Points = list[tuple[int, float | None]]


@dataclass(frozen=True)
class Series:
    """`values` are by time, and all finite."""

    labels: dict[str, str]
    values: dict[int, float]

    def points(self, moments: range) -> Points:
        return [(moment, self.values.get(moment)) for moment in moments]


@dataclass(frozen=True)
class Answer:
    """The answer to one query, or in `error` why there is none."""

    series: tuple[Series, ...] = ()
    partial: bool = False
    error: str = ""

    def at(self, label: str, position: int) -> list[Series]:
        """The series of one of the expressions that were asked side by side."""
        return [series for series in self.series if series.labels.get(label) == str(position)]

    def without(self, moments: Container[int]) -> "Answer":
        left = (
            Series(each.labels, {at: v for at, v in each.values.items() if at not in moments}) for each in self.series
        )
        return replace(self, series=tuple(each for each in left if each.values))


@dataclass(frozen=True)
class Reading:
    """The answers to several queries over the same times."""

    start: int
    end: int
    step: int
    answers: dict[str, Answer]

    @classmethod
    def failed(cls, queries: Iterable[str], moments: range, error: str) -> "Reading":
        return cls(moments[0], moments[-1], moments.step, dict.fromkeys(queries, Answer(error=error)))

    @property
    def moments(self) -> range:
        return range(self.start, self.end + 1, self.step)
