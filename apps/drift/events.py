"""Gathering what the watches of one cluster report, and making the services that it touches due for a check."""

import queue
import time
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import Q

from apps.drift.checks import mark_due
from controlplane.clients.kubernetes.stream import Watched
from controlplane.domain.importing.watching import ImportedWorkloads
from controlplane.domain.json_types import JsonObject
from controlplane.domain.ownership import marked_service
from controlplane.domain.rendering import SERVICE_LABEL

# The first event is acted on at once. Those that follow it are gathered, since a rollout brings thousands.
_GATHER_SECONDS = 0.25


@dataclass(frozen=True)
class _News:
    """An event that touches some services, or with no `version` a gap, which touches all that the watch covers."""

    watched: Watched
    namespace: str | None
    services: frozenset[str] = frozenset()
    version: str = ""


class Events:
    """Any thread may note one."""

    def __init__(self, cluster_id: int) -> None:
        self._cluster_id = cluster_id
        self._news: queue.SimpleQueue[_News] = queue.SimpleQueue()
        self._versions: dict[Watched, str] = {}
        self._gathering_until = 0.0

    def note_gap(self, watched: Watched) -> None:
        self._news.put(_News(watched, watched.namespace))

    def note_event(self, watched: Watched, body: JsonObject, imported: ImportedWorkloads) -> None:
        metadata = body["metadata"]
        # The mark still names the owner when the edit was to the label.
        names = {metadata.get("labels", {}).get(SERVICE_LABEL), marked_service(body), *imported.services_of(body)}
        # Anyone can write a mark, and the database refuses some characters.
        services = frozenset(name for name in names if name and name.isprintable())
        self._news.put(_News(watched, metadata["namespace"], services, metadata["resourceVersion"]))

    def mark_touched(self, open_watches: Collection[Watched]) -> bool:
        """Whether any service may have become due."""
        if time.monotonic() < self._gathering_until:
            return False
        which = self._take_touched()
        if which is None:
            return False
        self._versions = {watched: version for watched, version in self._versions.items() if watched in open_watches}
        # The watch of an imported workload's pods says nothing of the others.
        versions = [
            (watched.kind, watched.namespace, version)
            for watched, version in self._versions.items()
            if version and watched.labels in ("", SERVICE_LABEL)
        ]
        mark_due(self._cluster_id, which, versions)
        self._gathering_until = time.monotonic() + _GATHER_SECONDS
        return True

    def _take_touched(self) -> Q | None:
        touched: dict[str | None, set[str]] = defaultdict(set)
        gaps = set()
        for _ in range(self._news.qsize()):
            news = self._news.get()
            self._versions[news.watched] = news.version
            if not news.version:
                gaps.add(news.namespace)
            elif news.services:
                touched[news.namespace] |= news.services
        if not touched and not gaps:
            return None
        named = [Q(service__namespace__name=where, service__name__in=names) for where, names in touched.items()]
        return Q() if None in gaps else Q(*named, Q(service__namespace__name__in=gaps), _connector=Q.OR)
