"""Clusters that hang, restart or stop accepting the login, and workers that stop."""

import pytest

from apps.clusters.actions import update_cluster
from apps.clusters.connections import client_for
from controlplane.clients.kubernetes import ClusterError, KubeClient
from controlplane.worker import embedded_worker
from tests.support.documents import answer, reread, service
from tests.support.live import frozen
from tests.support.waiting import wait_for

STOPPED = {"replicas": 0}


def test_with_nothing_changing_nothing_is_written_not_even_as_a_dry_run(site, monkeypatch):
    site.deploy(service(deployment={"replicas": 2}))
    site.wait_for()
    transport, methods = client_for(site.cluster)._transport, []
    send = transport.send
    monkeypatch.setattr(
        transport, "send", lambda method, *rest, **more: methods.append(method) or send(method, *rest, **more)
    )

    site.check_again()
    site.propose(service(deployment={"replicas": 2}), 200)
    site.check_again()

    assert set(methods) == {"GET"}


def test_a_change_approved_while_no_worker_runs_lands_when_one_starts(idle_site):
    from controlplane.celery import app

    change = idle_site.propose(service())
    app.control.purge()
    assert (reread(idle_site.client, change)["state"], idle_site.live()) == ("applying", None)

    with embedded_worker("later"):
        idle_site.wait_for_change(change)
    assert idle_site.live()


@pytest.mark.on_sqlite
def test_a_frozen_cluster_turns_unknown_slows_no_other_and_catches_up(open_site, staging, production, worker):
    stuck, other = open_site(production), open_site(staging)
    stuck.deploy(service())
    stuck.wait_for()
    worker.close()
    # More messages than a worker has threads, and more services than fit in two batches.
    waiting = [
        stuck.propose("".join(service(f"s{change}-{number}", deployment=STOPPED) for number in range(5)))
        for change in range(18)
    ]

    with frozen(production), embedded_worker("again"):
        other.deploy(service())
        other.wait_for()
        row = stuck.wait_for(sync="unknown", health="unknown")
        assert "Last seen" in row["health_reason"]
        assert answer(stuck.client.get(stuck.route("pods/")), 503)["code"] == "cluster_unreachable"
        waiting.append(stuck.propose(service("late", deployment=STOPPED)))
        assert waiting[-1]["items"][0]["dry_run"] == "skipped"
        assert reread(stuck.client, waiting[0])["state"] == "applying"

        production.thaw()
        for change in waiting:
            stuck.wait_for_change(change)
        stuck.wait_for()


def test_watches_go_on_after_the_api_server_restarts(open_site, production, worker):
    site = open_site(production, cluster_wide=True)
    site.deploy(service())
    site.wait_for()

    production.stop_api_server()
    try:
        site.wait_for(sync="unknown", health="unknown")
        assert site.drift()["differences"] == []
    finally:
        production.start_api_server()
    site.wait_for()

    site.admin.delete(site.path("Service", "resnet"))
    site.wait_for(sync="drifted")


def test_a_refusal_by_an_api_server_that_is_starting_is_tried_again(site, monkeypatch):
    """A real one answers like this too briefly to be caught each time."""
    transport, answers = client_for(site.cluster)._transport, {"PATCH": 403, "POST": 403, "/readyz": 500}
    send = transport.send

    def starting(method, path, query=None, *rest, **more):
        if (status := answers.get(method) or answers.get(path)) and not (query or {}).get("dryRun"):
            raise ClusterError(status, {})
        return send(method, path, query, *rest, **more)

    monkeypatch.setattr(transport, "send", starting)
    change = site.propose(service(deployment=STOPPED))
    wait_for(lambda: "Trying again" in (reread(site.client, change)["items"][0]["waiting_for"] or ""), "a refusal")
    answers.clear()
    site.wait_for_change(change)
    assert site.live()


def test_a_refused_login_turns_the_cluster_unknown_until_it_gets_a_new_one(site, cast):
    site.deploy(service())
    site.wait_for()
    update_cluster(actor=cast.admin, cluster=site.cluster, token="expired")
    site.wait_for(sync="unknown")
    site.cluster.refresh_from_db()
    assert "refuses the credentials" in site.cluster.problem
    site.edit({"spec": {"replicas": 2}})

    update_cluster(
        actor=cast.admin, cluster=site.cluster, token=site.local.service_account_token("modelward", site.name)
    )

    site.wait_for(sync="drifted")


def test_rights_in_one_namespace_give_watches_there_and_cluster_wide_rights_one_for_each_kind(
    open_site, staging, production, worker, monkeypatch
):
    watched, watch = set(), KubeClient.watch

    def noting(client, kind, namespace, **options):
        watched.add((client, kind, namespace))
        return watch(client, kind, namespace, **options)

    monkeypatch.setattr(KubeClient, "watch", noting)
    narrow, wide = open_site(staging), open_site(production, cluster_wide=True)
    for site in (narrow, wide):
        site.deploy(service(deployment=STOPPED))

    kinds = ("ConfigMap", "Deployment", "Service", "ReplicaSet", "Pod")
    expected = {(client_for(narrow.cluster), kind, narrow.name) for kind in kinds}
    expected |= {(client_for(wide.cluster), kind, None) for kind in kinds}
    wait_for(lambda: watched == expected, "the watches")
