"""The releases' share of a worker's time."""

from apps.releases import plan_jobs, waiting
from apps.releases.outcomes import note_outcomes
from apps.releases.verification import looks, phases


def sweep() -> None:
    """Called each second by every worker. Outcomes come first, since they make room in waves."""
    if waiting.is_anything_under_way():
        note_outcomes()
        phases.move_on()
        looks.start_due()
        waiting.advance_changes()
    plan_jobs.sweep()
