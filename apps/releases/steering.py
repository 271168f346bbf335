"""The actions with which people steer a change that is rolling out."""

from collections.abc import Callable

from apps.accounts.models import User
from apps.changes import decisions
from apps.changes.models import Change
from apps.changes.queries import get_change
from apps.configs.locking import workflow_lock
from apps.releases import waves
from apps.releases.release import advance


def pause(*, actor: User, change_id: int, comment: str = "") -> Change:
    return _steer(waves.pause, actor, change_id, comment)


def resume(*, actor: User, change_id: int, comment: str = "") -> Change:
    return _steer(waves.resume, actor, change_id, comment)


def abort(*, actor: User, change_id: int, comment: str = "") -> Change:
    return _steer(waves.abort, actor, change_id, comment)


def _steer(step: Callable[[User, Change], None], actor: User, change_id: int, comment: str) -> Change:
    with workflow_lock():
        change = get_change(actor, change_id)
        step(actor, change)
        if comment.strip():
            decisions.add_comment(actor, change, comment)
        advance(change)
    return get_change(actor, change_id)
