"""Putting a notification into the outbox."""

from collections.abc import Iterable
from typing import Literal

from apps.accounts.models import Team

Event = Literal["review_requested", "applied", "failed", "drift", "emergency"]


def notify(event: Event, teams: Iterable[Team], *, title: str, text: str, path: str) -> None:
    """Call it inside the transaction of what happened. `path` is the page that shows it."""
