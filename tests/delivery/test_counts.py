"""What a rollout costs in statements and requests. Times are the benchmarks' business."""

from collections import Counter

import pytest
from django.db import connection
from django.db.models import Q
from django.test.utils import CaptureQueriesContext

from apps.clusters.models import Environment
from apps.delivery.batches import deliver_batch
from apps.drift.checks import check_batch, mark_due
from apps.releases.tasks import sweep
from controlplane.clients.kubernetes.transport import Transport
from tests.support.documents import answer, approve, propose, service
from tests.support.waiting import wait_for


def fleet(prefix, count, **role):
    return "".join(service(f"{prefix}-{number}", deployment={"replicas": 0, **role}) for number in range(count))


def statements_of(work, *arguments):
    with CaptureQueriesContext(connection) as captured:
        work(*arguments)
    return len(captured)


@pytest.fixture
def requests_sent(monkeypatch):
    sent, send = Counter(), Transport.send

    def counting(transport, method, *arguments, **options):
        sent[method] += 1
        return send(transport, method, *arguments, **options)

    monkeypatch.setattr(Transport, "send", counting)
    return sent


def test_releasing_more_services_takes_no_more_statements(api, cast, places):
    editor, approver = api(cast.editor), api(cast.approver)
    changes = [propose(editor, fleet(prefix, count)) for prefix, count in [("first", 1), ("few", 2), ("many", 12)]]
    _, few, many = (statements_of(approve, approver, change) for change in changes)
    assert many == few


def test_a_change_page_takes_no_more_statements_for_more_items(api, cast, places, client):
    client.force_login(cast.approver)
    changes = [propose(api(cast.editor), fleet(prefix, count)) for prefix, count in [("few", 2), ("many", 30)]]
    for part in ("", "progress/"):
        few, many = (statements_of(client.get, f"/changes/{change['id']}/{part}") for change in changes)
        assert many == few


def test_delivering_and_checking_cost_little_for_each_service(idle_site, requests_sent):
    cluster, costs = idle_site.cluster.pk, []
    for prefix, count in [("first", 1), ("few", 2), ("many", 12)]:
        idle_site.propose(fleet(prefix, count))
        requests_sent.clear()
        delivering = statements_of(deliver_batch, cluster)
        assert requests_sent == {"PATCH": 3 * count}
        requests_sent.clear()
        check_batch(cluster)
        # One list for each of ConfigMaps, Services, Deployments, ReplicaSets and pods.
        assert set(requests_sent) == {"GET"}
        assert requests_sent["GET"] <= 5
        costs.append(delivering)
    # Just before a service is written, one statement asks whether it still may be.
    assert costs[2] - costs[1] == 10


def test_a_drifted_object_takes_one_dry_run_until_it_is_edited_again(idle_site, requests_sent):
    def dry_runs_of_a_check():
        requests_sent.clear()
        mark_due(idle_site.cluster.pk, Q())
        check_batch(idle_site.cluster.pk)
        return requests_sent["PUT"], [each["live"] for each in idle_site.drift()["differences"]]

    def edit(seconds):
        generation = idle_site.edit({"spec": {"minReadySeconds": seconds}})["metadata"]["generation"]
        wait_for(lambda: idle_site.live()["status"].get("observedGeneration") == generation, "the controller")

    idle_site.propose(service(deployment={"replicas": 0}))
    deliver_batch(idle_site.cluster.pk)
    for seconds in (5, 6):
        edit(seconds)
        assert dry_runs_of_a_check()[1] == [seconds]
        assert dry_runs_of_a_check() == (0, [seconds])


def test_a_sweep_takes_no_more_statements_for_more_items_that_lack_a_pass(api, cast, places):
    editor, approver, costs = api(cast.editor), api(cast.approver), []
    for prefix, count in [("few", 2), ("many", 12)]:
        approve(approver, propose(editor, fleet(prefix, count)))
    Environment.objects.filter(name="production").update(follows=places.staging.environment, requires_pass=True)
    for prefix, count in [("few", 2), ("many", 12)]:
        change = approve(approver, propose(editor, fleet(prefix, count, image="server:untried")))
        assert all("requires a pass" in item["waiting_for"] for item in change["items"])
        costs.append(statements_of(sweep))
        answer(editor.post(f"changes/{change['id']}/withdraw/"))
    assert costs[0] == costs[1]
