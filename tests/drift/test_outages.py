"""Clusters that hang, restart or stop accepting the login, and workers that stop."""

import threading
from contextlib import contextmanager

from apps.clusters.actions import update_cluster
from apps.clusters.connections import client_for
from controlplane.clients.kubernetes import KubeClient
from controlplane.clients.kubernetes.stream import Stream, Watched
from controlplane.worker import embedded_worker
from tests.support.documents import answer, reread, service
from tests.support.waiting import wait_for

STOPPED = {"replicas": 0}


@contextmanager
def frozen(local):
    local.freeze()
    try:
        yield
    finally:
        local.thaw()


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


def test_a_frozen_cluster_turns_unknown_slows_no_other_and_catches_up(open_site, staging, production, worker):
    stuck, other = open_site(production), open_site(staging)
    stuck.deploy(service())
    stuck.wait_for()
    worker.close()
    waiting = [stuck.propose(service(f"s{number}", deployment=STOPPED)) for number in range(100)]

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


def test_a_refused_login_turns_the_cluster_unknown_until_it_gets_a_new_one(site, cast):
    site.deploy(service())
    site.wait_for()
    update_cluster(actor=cast.admin, cluster=site.cluster, token="expired")
    assert "refuses the credentials" in site.wait_for(sync="unknown")["sync_reason"]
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

    kinds = ("ConfigMap", "Deployment", "Service", "Pod")
    expected = {(client_for(narrow.cluster), kind, narrow.name) for kind in kinds}
    expected |= {(client_for(wide.cluster), kind, None) for kind in kinds}
    wait_for(lambda: watched == expected, "the watches")


class Listener:
    def __init__(self, client, namespace, **options):
        self.names, self.gaps = [], threading.Semaphore(0)
        self.stream = Stream(client, Watched("ConfigMap", namespace, "seen"), self.note, self.gaps.release, **options)

    def note(self, body):
        self.names.append(body["metadata"]["name"])

    def wait_for_gap(self):
        assert self.gaps.acquire(timeout=60)

    def wait_for_new(self, site, name):
        metadata = {"name": name, "namespace": site.name, "labels": {"seen": "yes"}}
        site.admin.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata})
        wait_for(lambda: name in self.names, f"the event of {name}")


def test_a_watch_whose_position_has_expired_reports_a_gap_and_resumes(open_site, production):
    site = open_site(production)
    client = client_for(site.cluster)
    listener = Listener(client, site.name)
    # A restarted server remembers no version from before its start.
    listener.stream._since = "2"
    production.stop_api_server()
    production.start_api_server()
    listener.stream.start()
    try:
        listener.wait_for_gap()
        listener.wait_for_new(site, "after")
    finally:
        listener.stream.stop()


def test_a_watch_that_goes_silent_is_dropped_and_made_again(open_site, production, caplog):
    site = open_site(production)
    listener = Listener(client_for(site.cluster), site.name, seconds=1)
    caplog.set_level("INFO", "controlplane.clients.kubernetes.stream")
    listener.stream.start()
    try:
        listener.wait_for_gap()
        with frozen(production):
            wait_for(lambda: "did not answer in time" in caplog.text, "the silence to be noticed")
        listener.wait_for_gap()
        listener.wait_for_new(site, "after")
    finally:
        listener.stream.stop()
