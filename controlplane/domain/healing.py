"""When `policy: heal` may revert. The same fields coming back at once is a fight, which it does not try to win."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta

from controlplane.domain.backoff import backoff

MAX_STREAK = 5
_CALM = timedelta(minutes=2)


@dataclass(frozen=True)
class NextHeal:
    """`at` is None when it is time to give up."""

    at: datetime | None
    streak: int


def next_heal(
    paths: Collection[str], healed_paths: Collection[str], streak: int, last_healed_at: datetime | None, now: datetime
) -> NextHeal:
    if last_healed_at is None or not streak or now - last_healed_at > _CALM or not set(paths) & set(healed_paths):
        return NextHeal(now, 1)
    if streak >= MAX_STREAK:
        return NextHeal(None, streak)
    return NextHeal(last_healed_at + backoff(streak, first=1, factor=2, longest=60), streak + 1)
