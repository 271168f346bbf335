"""From a range such as `15m` to the step of a chart and the window of its rates."""

import math
import re
from dataclasses import dataclass

from controlplane.domain.errors import InvalidInput

RANGES = ("5m", "15m", "1h", "6h", "24h", "7d", "30d")
DEFAULT_RANGE = "15m"
DAY = 86400

_SECONDS_IN = {"s": 1, "m": 60, "h": 3600, "d": DAY}
# Under this, a few requests more or fewer in the window move a slow service's rate by a tenth.
_SHORTEST_SPAN = 20
# The newest point of a long range is never older than this.
_COARSEST_END = 10


@dataclass(frozen=True)
class Timing:
    """All in seconds. Each point's rate is the growth over the `span` before it."""

    length: int
    step: int
    span: int
    scrape_interval: int

    @property
    def window(self) -> int:
        """How far back a query must look for samples that are `span` apart."""
        return self.span + self.scrape_interval

    def moments(self, now: float) -> range:
        """The times of the points. They lie on a grid, so that a refresh moves a line without redrawing it."""
        grid = min(self.step, _COARSEST_END)
        end = int(now) // grid * grid
        return range(end - self.length // self.step * self.step, end + 1, self.step)


def range_seconds(text: str) -> int:
    found = re.fullmatch(r"([0-9]{1,7})([smhd])", text)
    seconds = int(found[1]) * _SECONDS_IN[found[2]] if found else 0
    if not 60 <= seconds <= 30 * DAY:
        raise InvalidInput.at("range", "Give a range from 1m to 30d, such as 15m, 6h or 7d.")
    return seconds


def timing_for(length: int, scrape_interval: int, points: int = 360) -> Timing:
    """With whole scrapes to a step and whole steps to a span, the area under a rate is the number of events."""
    step = math.ceil(length / points / scrape_interval) * scrape_interval
    # Three intervals survive a lost scrape.
    span = math.ceil(max(3 * scrape_interval, _SHORTEST_SPAN) / step) * step
    return Timing(length, step, span, scrape_interval)
