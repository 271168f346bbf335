"""The answer to "what needs me?", in a number of queries that no fleet's size raises."""

from dataclasses import dataclass

from apps.accounts.models import User
from apps.changes.models import OPEN, Change
from apps.changes.queries import visible_changes
from apps.configs.models import Service
from apps.overview.attention.changes import OpenChange, open_changes
from apps.overview.attention.excerpts import SHOWN, Excerpt
from apps.overview.attention.services import (
    Drifted,
    Totals,
    Unreachable,
    drifted_services,
    totals_for,
    unhealthy_services,
    unreachable_clusters,
)


@dataclass(frozen=True)
class Attention:
    totals: Totals
    unreachable_clusters: Excerpt[Unreachable]
    reviews: Excerpt[OpenChange]
    unhealthy: Excerpt[Service]
    drifted: Excerpt[Drifted]
    rollouts: Excerpt[OpenChange]
    own_changes: Excerpt[OpenChange]

    @property
    def is_all_clear(self) -> bool:
        """A rollout that goes on by itself needs nobody, and one's own change needs somebody else."""
        is_halted = any(each.is_halted for each in self.rollouts.rows)
        return not (self.unreachable_clusters or self.reviews or self.unhealthy or self.drifted or is_halted)


def attention_for(user: User) -> Attention:
    totals, changes = totals_for(user), open_changes(user)
    return Attention(
        totals=totals,
        unreachable_clusters=unreachable_clusters(user),
        reviews=changes.reviews,
        unhealthy=unhealthy_services(user, totals),
        drifted=drifted_services(user, totals),
        rollouts=changes.rollouts,
        own_changes=changes.own,
    )


def recent_changes(user: User) -> list[Change]:
    """Those that are no longer open."""
    return list(visible_changes(user).exclude(state__in=OPEN)[:SHOWN])
