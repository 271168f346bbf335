"""A measured figure, and the table of them."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    """The target is met when `value` is at most `limit`. `limit` is None for a figure that is only reported."""

    work: str
    value: float
    unit: str
    baseline: float
    baseline_is: str
    limit: float | None = None

    @property
    def is_missed(self) -> bool:
        return self.limit is not None and self.value > self.limit

    def row(self) -> str:
        ratio = f"{self.value / self.baseline:.2f}" if self.baseline else ""
        target = "" if self.limit is None else f"{self._show(self.limit)}, {'MISSED' if self.is_missed else 'met'}"
        cells = (self.work, self._show(self.value), f"{self._show(self.baseline)} ({self.baseline_is})", ratio, target)
        return f"| {' | '.join(cells)} |"

    def _show(self, number: float) -> str:
        if self.unit == "s" and number < 1:
            return f"{number * 1000:.0f} ms"
        return f"{number:.{0 if number >= 100 or not self.unit else 1}f} {self.unit}".strip()


HEADER = "| Work | Figure | Baseline | Ratio | Target |\n|---|---|---|---|---|"


def p95(samples: Sequence[float]) -> float:
    return sorted(samples)[math.ceil(len(samples) * 0.95) - 1]


def seconds_of(work: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def poll(condition: Callable[[], object], pause: float = 0.2, patience: float = 1800) -> None:
    deadline = time.monotonic() + patience
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {patience} s for {condition.__qualname__}.")
        time.sleep(pause)
