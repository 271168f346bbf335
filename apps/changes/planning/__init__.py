"""Working out what a request would do. Planning stores nothing, and is the only part that waits on clusters."""

from apps.changes.planning.plan import Plan
from apps.changes.planning.planner import make_plan

__all__ = ["Plan", "make_plan"]
