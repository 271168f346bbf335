"""Keeping a gap in the scraping from looking like a fall in traffic.

A rate whose window reaches into time without scrapes counts that time as having had no events.
"""

import math
from itertools import groupby

from controlplane.domain.panels.answers import Answer
from controlplane.domain.panels.scope import Scope
from controlplane.domain.panels.timing import Timing

# With more scrapes than this to a step, a point says too little about the time around it.
_MOST_SCRAPES_IN_A_STEP = 4


def scraped_query(scope: Scope, timing: Timing) -> str:
    """Has a value wherever a scrape of one of the pods has just been tried."""
    return f"count(count_over_time({scope.series('up')}[{math.ceil(timing.scrape_interval * 1.1)}s]))"


def tainted_moments(scraped: Answer, moments: range, timing: Timing) -> set[int]:
    """Those in a gap, and those whose window holds part of one. The time before the first scrape is no gap."""
    seen = {moment for series in scraped.series for moment in series.values}
    if not seen or timing.step > _MOST_SCRAPES_IN_A_STEP * timing.scrape_interval:
        return set()
    tainted: set[int] = set()
    for is_seen, group in groupby(range(min(seen), moments.stop, moments.step), seen.__contains__):
        run = list(group)
        # Shorter ones are a late scrape, or a scrape interval that is set too low.
        shortest = 2 * timing.scrape_interval if run[-1] == moments[-1] else timing.span
        if not is_seen and len(run) * moments.step >= shortest:
            tainted.update(range(run[0], run[-1] + timing.window + 1, moments.step))
    return tainted
