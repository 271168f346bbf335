"""Runs inside the product: stores services with no cluster behind them, for the lists to read."""

import random
from datetime import timedelta

from django.db import connection, transaction
from django.utils import timezone

from apps.accounts.models import Team, User
from apps.clusters.models import Cluster, Environment, Namespace
from apps.configs.models import Health, Revision, Service, ServiceStatus, Sync
from apps.configs.renderings import render_for
from apps.drift.models import WatchLease
from benchmarks.fleet import document, name_of
from controlplane.domain.documents import read_documents
from controlplane.domain.runtimes import RUNTIMES

_CLUSTERS, _NAMESPACES = 4, 5


def main(total: int) -> None:
    with transaction.atomic():
        _add_services(range(Service.objects.count(), total), list(Namespace.objects.all()) or _make_places())
    if connection.vendor == "postgresql":
        # As autovacuum would within a minute.
        connection.cursor().execute("VACUUM ANALYZE")


def _make_places() -> list[Namespace]:
    grant = {"team": Team.objects.get(name="ml"), "environment": Environment.objects.create(name="production")}
    clusters = [Cluster.objects.create(name=f"c{n}", server=f"https://c{n}.invalid") for n in range(_CLUSTERS)]
    # No worker calls a cluster whose lease it cannot get.
    tomorrow = timezone.now() + timedelta(days=1)
    WatchLease.objects.bulk_create(WatchLease(cluster=each, holder="nobody", expires_at=tomorrow) for each in clusters)
    return [
        Namespace.objects.create(cluster=each, name=f"n{n}", **grant) for each in clusters for n in range(_NAMESPACES)
    ]


def _add_services(numbers: range, namespaces: list[Namespace]) -> None:
    chance, author = random.Random(numbers.start), User.objects.get(username="editor")
    rendering, _ = render_for(namespaces[0], read_documents(document(0))[0], None, None)
    rendering.save()
    services = Service.objects.bulk_create(
        Service(namespace=chance.choice(namespaces), name=name_of(n), runtime=chance.choice(list(RUNTIMES)))
        for n in chance.sample(numbers, len(numbers))
    )
    revisions = [Revision(service=each, number=1, rendering=rendering, author=author) for each in services]
    for revision in Revision.objects.bulk_create(revisions):
        revision.service.target_revision = revision.service.applied_revision = revision
    Service.objects.bulk_update(services, ["target_revision", "applied_revision"], batch_size=500)
    ServiceStatus.objects.bulk_create(
        ServiceStatus(
            service=each,
            sync=chance.choices([Sync.IN_SYNC, Sync.DRIFTED], [19, 1])[0],
            health=chance.choices([Health.HEALTHY, Health.DEGRADED, Health.STOPPED], [17, 1, 2])[0],
        )
        for each in services
    )
