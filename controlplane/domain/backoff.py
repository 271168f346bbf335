"""How long to wait before trying again."""

from datetime import timedelta


def backoff(failures: int, *, first: float, factor: float, longest: float) -> timedelta:
    """The wait after the given number of failures in a row, counted from 1."""
    return timedelta(seconds=min(longest, first * factor ** min(failures - 1, 20)))
