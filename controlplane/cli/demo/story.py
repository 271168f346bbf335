"""What has happened in the demo before anybody logs in. Every step is one that a user could take."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from apps.accounts.models import User
from apps.changes.models import Change, Item, State
from apps.changes.requests import ChangeRequest
from apps.configs.models import Service
from apps.releases.actions import add_comment, approve, promotion_of, propose
from controlplane.cli.demo import documents
from controlplane.cli.demo.waiting import until_none
from controlplane.sandbox.admin import Admin
from controlplane.sandbox.private_files import write_private

_STAGING, _PRODUCTION = "staging", "production"

_Step = Callable[[str], object]


def play(progress: Path, production: Admin) -> bool:
    """Whether there was anything left to do.

    `progress` lists the finished steps, so what users have since altered stays so. A step that was cut short is
    taken again, and finds its own change by the title.
    """
    finished = json.loads(progress.read_text()) if progress.exists() else []
    left = {title: step for title, step in _steps(production).items() if title not in finished}
    for title, step in left.items():
        step(title)
        finished.append(title)
        write_private(progress, json.dumps(finished))
    return bool(left)


def _steps(production: Admin) -> dict[str, _Step]:
    """By title. The real servers come first, so that the rest happens while they start."""
    return {
        "Serve the iris classifier": _deploying(documents.IRIS, _STAGING, _PRODUCTION),
        "Run tiny-llama through the operator": _deploying(documents.TINY_LLAMA, _STAGING),
        "Try TorchServe": _deploying(documents.TORCH_DEMO, _STAGING),
        "Serve fraud-score": _deploying(documents.FRAUD_SCORE, _STAGING, _PRODUCTION),
        "Try search-embedder on Triton": _deploying(documents.SEARCH_EMBEDDER, _STAGING),
        "Share the settings of our LLMs": _deploying(documents.LLM_DEFAULTS),
        "Serve support-bot": _deploying(documents.SUPPORT_BOT, _PRODUCTION),
        "Try a 480B model for code-assistant": _deploying(documents.CODE_ASSISTANT, _STAGING),
        "Batch the requests to fraud-score": _batch_requests,
        "Promote search-embedder to production": _promote,
        "Move support-bot to the 14B model, with a longer context": _ask_for_review,
        "Edit fraud-score by hand": partial(_edit_by_hand, production),
    }


def _deploying(document: str, *clusters: str) -> _Step:
    return partial(_deploy, ChangeRequest(manifest=document, clusters=list(clusters)))


def _batch_requests(title: str) -> None:
    _wait_for_outcome("fraud-score")
    _deploying(documents.FRAUD_SCORE_BATCHED, _STAGING, _PRODUCTION)(title)


def _promote(title: str) -> None:
    _wait_for_outcome("search-embedder")
    service = Service.objects.get(name="search-embedder", namespace__cluster__name=_STAGING)
    _deploy(promotion_of(service, 1, clusters=[_PRODUCTION]), title)


def _ask_for_review(title: str) -> None:
    _wait_for_outcome("support-bot")
    change = _propose(ChangeRequest(manifest=documents.SUPPORT_BOT_LARGER, clusters=[_PRODUCTION]), title)
    if change and not change.comments.exists():
        text = "Long tickets do not fit into the preset's 8,192 tokens. The second replica takes one more GPU."
        add_comment(actor=change.author, change_id=change.pk, text=text)


def _edit_by_hand(cluster: Admin, title: str) -> None:
    """What `kubectl edit` sends."""
    _wait_for_outcome("fraud-score")
    server = {
        "name": "server",
        "env": [{"name": "TF_CPP_MIN_LOG_LEVEL", "value": "0"}],
        "resources": {"limits": {"memory": "4Gi"}},
    }
    path = cluster.path("apps/v1", "Deployment", "models", "fraud-score")
    patch = {"spec": {"template": {"spec": {"containers": [server]}}}}
    cluster.patch(path, patch, type="strategic", manager="kubectl-edit")
    until_none(Service.objects.filter(name="fraud-score", namespace__cluster__name=_PRODUCTION, drift_episodes=None))


def _deploy(request: ChangeRequest, title: str) -> None:
    change = _propose(request, title)
    if change and change.state == State.PENDING:
        approve(actor=User.objects.get(username="approver"), change_id=change.pk, digest=change.digest)


def _propose(request: ChangeRequest, title: str) -> Change | None:
    editor = User.objects.get(username="editor")
    earlier = Change.objects.filter(title=title, author=editor).first()
    return earlier or propose(actor=editor, request=replace(request, title=title)).change


def _wait_for_outcome(name: str) -> None:
    """A revision that is replaced before its pods are ready would go into the history as inconclusive."""
    landing = Item.objects.filter(name=name, state__in=[State.APPLYING, State.APPLIED], outcome="").exclude(gate=None)
    until_none(landing)
