"""The demo's services, which go through proposal and approval like any other."""

import time
from collections.abc import Collection
from datetime import datetime

from django.db.models import Q

from apps.accounts.models import User
from apps.changes.models import State
from apps.changes.requests import ChangeRequest
from apps.configs.models import Health, Service, Sync
from apps.releases.actions import approve, propose

_DOCUMENT = """\
apiVersion: modelward.dev/v1
kind: ModelServiceConfig
metadata:
  name: {name}
  namespace: models
spec:
  runtime: {runtime}
  modelUri: pvc://demo-models/{path}
{target}  deployment:
    replicas: 1
"""
# By runtime: the service, its model's path, and its clusters.
_SERVICES = {
    "mlserver": ("iris", "iris", ["staging", "production"]),
    "llama.cpp": ("tiny-llama", "tiny-llama/model.gguf", ["staging"]),
    "torchserve": ("torch-demo", "torchserve", ["staging"]),
}
_THROUGH_THE_OPERATOR = "tiny-llama"
_FIRST_START_SECONDS = 180
_LATER_START_SECONDS = 20


def deploy(extras: Collection[str], started: datetime) -> None:
    """Returns when the servers are up, or have had their time. What users have changed or deleted stays so."""
    patience = _LATER_START_SECONDS
    names = []
    for runtime in ("mlserver", *extras):
        name, path, clusters = _SERVICES[runtime]
        names.append(name)
        if Service.objects.filter(name=name).exists():
            continue
        target = "  target: operator\n" if name == _THROUGH_THE_OPERATOR else ""
        document = _DOCUMENT.format(name=name, runtime=runtime, path=path, target=target)
        request = ChangeRequest(manifest=document, clusters=clusters)
        change = propose(actor=User.objects.get(username="editor"), request=request).change
        if change and change.state == State.PENDING:
            approve(actor=User.objects.get(username="approver"), change_id=change.pk, digest=change.digest)
        patience = _FIRST_START_SECONDS
    unchecked = Q(status__checked_at=None) | Q(status__checked_at__lt=started)
    starting = Q(status__health__in=[Health.PROGRESSING, Health.UNKNOWN]) | Q(status__sync=Sync.APPLYING)
    waiting = Service.objects.filter(unchecked | starting, name__in=names, deleted_at=None)
    deadline = time.monotonic() + patience
    while waiting.exists() and time.monotonic() < deadline:
        time.sleep(0.2)
