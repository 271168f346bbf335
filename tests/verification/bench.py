"""The real sweep, with the test in the part of the cluster: it says when objects land and how the pods are."""

from datetime import datetime, timedelta

from django.db.models import F
from django.utils import timezone

from apps.changes.models import Item, Verification
from apps.clusters.models import Cluster
from apps.configs.models import Revision, Service, ServiceStatus
from apps.delivery.batches import claim
from apps.delivery.results import write_back
from apps.releases.tasks import sweep
from apps.releases.verification.looks import look
from tests.support.documents import answer, propose, reread
from tests.support.programs import free_port
from tests.verification.releases import listen


class Bench:
    def __init__(self, cast, places, api):
        self.editor = api(cast.editor)
        # Waves leave out a cluster that counts as unreachable. Dry runs find nothing at this port, and are skipped.
        self.server = f"https://127.0.0.1:{free_port()}"
        Cluster.objects.update(reachable=True, server=self.server)
        listen(cast.ml)

    def propose(self, documents, clusters=("staging",), **fields):
        return propose(self.editor, documents, clusters, **{"namespace": "models", **fields})

    def read(self, change):
        return reread(self.editor, change)

    def item(self, change):
        return self.read(change)["items"][0]

    def evidence(self, change):
        found = answer(self.editor.get(f"changes/{change['id']}/verifications/"))["results"][0]
        return {**found, **{each["metric"]: each for each in found["measurements"]}}

    def sweep(self):
        """Often enough for every step that needs nothing from outside."""
        for _ in range(3):
            sweep()

    def started(self):
        applying = Item.objects.filter(state="applying").select_related("namespace__cluster")
        return [f"{item.namespace.cluster}/{item.name}" for item in applying]

    def land(self, health="healthy", **only):
        """Everything that has been released. The pods of revision N have the template hash tN."""
        landing = Service.objects.filter(generation__gt=F("applied_generation"), **only).in_bulk()
        for cluster_id in {service.namespace.cluster_id for service in landing.values()}:
            attempts = claim(cluster_id, "bench")
            for attempt in attempts:
                attempt.landed = attempt.service.pk in landing
            write_back(attempts, "bench")
        for service in landing.values():
            Revision.objects.filter(pk=service.target_revision_id).update(template_hashes=[f"t{service.generation}"])
            self._observe(service, health)
        self.sweep()

    def observe(self, health, name="resnet"):
        self._observe(Service.objects.get(name=name), health)
        self.sweep()

    def deploy(self, documents, clusters=("staging",), **fields):
        change = self.propose(documents, clusters, **fields)
        self.land()
        return change

    def wait(self, seconds):
        """Moves the verifications' past back, as if that much time had gone by."""
        times = ("landed_at", "degraded_since", "soak_from", "soak_until")
        Verification.objects.update(**{name: F(name) - timedelta(seconds=seconds) for name in times})
        for watch in Verification.objects.all():
            if watch.evidence:
                measured_at = datetime.fromisoformat(watch.evidence["measured_at"]) - timedelta(seconds=seconds)
                watch.evidence["measured_at"] = f"{measured_at:%Y-%m-%dT%H:%M:%SZ}"
                watch.save()

    def look(self):
        for item_id in Verification.objects.exclude(due_at=None).values_list("pk", flat=True):
            look(item_id)
        self.sweep()

    def soak(self, seconds=300):
        self.wait(seconds)
        self.look()

    def never_ready(self, name="resnet"):
        self.land("degraded")
        self.wait(601)
        self.observe("degraded", name)

    def _observe(self, service, health):
        ServiceStatus.objects.filter(service=service).update(
            sync="in_sync",
            health=health,
            health_reason=f"The pods are {health}.",
            checked_at=timezone.now(),
            checked_generation=service.generation,
            check_due_at=timezone.now() + timedelta(minutes=5),
        )
