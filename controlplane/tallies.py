"""What this process has counted and not yet added to the database, where all processes' counts meet."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

ERRORS = "errors"
APPLY_FAILURES = "apply_failures"
APPLY_SECONDS = "apply_seconds"
# Each apply is counted under the first bound that it keeps. These names are stored: add bounds, but remove none.
APPLY_BUCKETS = {bound: f"applies_within_{bound}" for bound in (0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, float("inf"))}

_lock = threading.Lock()
_pending: dict[str, float] = defaultdict(float)


def count(name: str, amount: float = 1) -> None:
    with _lock:
        _pending[name] += amount


def count_apply(seconds: float, *, failed: bool) -> None:
    count(next(name for bound, name in APPLY_BUCKETS.items() if seconds <= bound))
    count(APPLY_SECONDS, seconds)
    if failed:
        count(APPLY_FAILURES)


@contextmanager
def handing_over() -> Iterator[dict[str, float]]:
    """The pending counts. They stay pending if the block raises."""
    with _lock:
        taken = dict(_pending)
        _pending.clear()
    try:
        yield taken
    except BaseException:
        for name, amount in taken.items():
            count(name, amount)
        raise
