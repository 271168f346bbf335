"""When a service is checked, and what a check makes of an object that moves under it."""

from datetime import timedelta

import pytest
from django.db.models import Q
from django.utils import timezone

from apps.clusters.connections import client_for
from apps.clusters.models import Cluster
from apps.configs.models import ServiceStatus
from apps.delivery import batches
from apps.drift import checks
from apps.drift.events import Events
from controlplane.clients.kubernetes import ClusterError
from controlplane.clients.kubernetes.converge import find_drift
from controlplane.clients.kubernetes.stream import Watched
from controlplane.domain.drift import Goal
from controlplane.domain.importing.watching import ImportedWorkloads
from controlplane.domain.ownership import OWNER_ANNOTATION, Owner
from controlplane.domain.rendering import SERVICE_LABEL
from tests.support.documents import propose, service


@pytest.fixture
def cluster(places, api, cast):
    """The id of one with the services `first` and `second`, neither of them due. Nothing has landed to be read."""
    propose(api(cast.editor), service("first") + service("second"), ["staging"])
    Cluster.objects.update(reachable=True)
    return places.staging.cluster.pk


def due_in(cluster):
    return set(checks.due_in(cluster).values_list("service__name", flat=True))


@pytest.mark.parametrize("has_event", [True, False])
def test_an_event_is_not_lost_in_a_check_that_outlasts_its_claim(cluster, monkeypatch, has_event):
    def slowly(services, versions):
        if has_event:
            checks.mark_due(cluster, Q(service__name="first"))
        return map(checks.Finding, services)

    monkeypatch.setattr(checks, "_RETRY", timedelta(0))
    monkeypatch.setattr(checks, "_inspect", slowly)
    checks.mark_due(cluster, Q())
    checks.check_batch(cluster)
    assert due_in(cluster) == ({"first"} if has_event else set())


def test_a_backlog_of_deliveries_goes_before_first_looks_only(cluster, monkeypatch):
    ServiceStatus.objects.update(check_due_at=timezone.now())
    ServiceStatus.objects.filter(service__name="first").update(checked_generation=1)
    monkeypatch.setattr(batches, "BATCH", 2)
    assert due_in(cluster) == {"first", "second"}
    monkeypatch.setattr(batches, "BATCH", 1)
    assert due_in(cluster) == {"first"}


def test_a_service_is_not_checked_while_it_is_being_written(cluster):
    checks.mark_due(cluster, Q())
    batches.claim(cluster, "busy")
    assert due_in(cluster) == set()


@pytest.mark.parametrize(
    ("edit", "touched"),
    [
        ({"labels": {SERVICE_LABEL: "another"}}, {"first"}),
        ({"annotations": {OWNER_ANNOTATION: "ours/\0/Service/first"}}, {"first"}),
        ({"labels": {}, "annotations": {}}, set()),
    ],
)
def test_an_event_finds_its_service_by_label_or_by_mark(cluster, edit, touched):
    metadata = {"name": "first", "namespace": "models", "resourceVersion": "7"}
    body = Owner("ours", "first").stamp({"kind": "Service", "metadata": metadata}, 1)
    body["metadata"] |= edit
    events, watched = Events(cluster), Watched("Service", None, SERVICE_LABEL)
    events.note_event(watched, body, ImportedWorkloads())
    events.mark_touched([watched])
    assert due_in(cluster) == touched


def test_a_write_to_the_status_does_not_fail_a_comparison_but_an_edit_does(idle_site):
    client, metadata = client_for(idle_site.cluster), {"name": "moving", "namespace": idle_site.name}
    spec = {"type": "LoadBalancer", "ports": [{"port": 80}]}
    goal = Goal({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": spec}, (), None)
    read = client.apply(goal.body)

    status = {"status": {"loadBalancer": {"ingress": [{"hostname": "balancer.invalid"}]}}}
    idle_site.admin.patch(f"{idle_site.path('Service', 'moving')}/status", status)
    assert find_drift(client, goal, read) == []

    idle_site.edit({"spec": {"selector": {"app": "other"}}}, "Service", "moving")
    with pytest.raises(ClusterError) as refusal:
        find_drift(client, goal, read)
    assert refusal.value.http_status == 409
