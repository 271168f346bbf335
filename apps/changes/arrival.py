"""How far the pods of one released item have come."""

from apps.changes.models import Action, Item, Outcome, State
from apps.configs.models import Health
from controlplane.domain.health.startup import STEPS, step_in


def steps_of(item: Item) -> list[tuple[str, str]]:
    """Each step with `done`, `current`, `stuck` or `ahead`. None where the item starts no pod, or nothing is known."""
    if not is_watched(item):
        return []
    assert item.service is not None
    status = item.service.status
    step = step_in(status.health, status.health_reason)
    if step is None or (step == STEPS[-1] and item.action == Action.UPDATE and not item.restarts):
        return []
    reached = STEPS.index(step)
    present = {Health.HEALTHY: "done", Health.DEGRADED: "stuck"}.get(Health(status.health), "current")
    return list(zip(STEPS, ["done"] * reached + [present] + ["ahead"] * len(STEPS), strict=False))


def is_watched(item: Item) -> bool:
    """Whether its service's status is about this item, and not about the one before it or a later one."""
    service = item.service
    has_landed = item.state == State.APPLIED and item.action != Action.DELETE and item.outcome != Outcome.ROLLED_BACK
    return bool(has_landed and service and service.generation == item.generation == service.status.checked_generation)
