"""One watch, through an expired position and a silent connection."""

import queue
import threading
import uuid

import pytest

from controlplane.clients.kubernetes import Connection, KubeClient
from controlplane.clients.kubernetes.stream import Stream, Watched
from tests.support.live import frozen
from tests.support.waiting import wait_for


class Listener:
    def __init__(self, cluster):
        self._admin, self._label = cluster.admin, uuid.uuid4().hex
        self._events, self._gaps = queue.SimpleQueue(), threading.Semaphore(0)
        client = KubeClient(Connection(server=cluster.server, ca=cluster.ca, token=cluster.admin_token))
        watched = Watched("ConfigMap", "default", self._label)
        self.stream = Stream(client, watched, self._events.put, self._gaps.release, seconds=1)

    def wait_for_gap(self):
        assert self._gaps.acquire(timeout=60)

    def sees_a_new_object(self):
        metadata = {"name": self._label, "namespace": "default", "labels": {self._label: "yes"}}
        self._admin.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata})
        return self._events.get(timeout=60)["metadata"]["name"] == self._label


@pytest.fixture
def listener(production, caplog):
    caplog.set_level("INFO", "controlplane.clients.kubernetes.stream")
    listening = Listener(production)
    yield listening
    listening.stream.stop()


def test_a_watch_that_goes_silent_is_dropped_and_made_again(production, listener, caplog):
    listener.stream.start()
    listener.wait_for_gap()
    with frozen(production):
        wait_for(lambda: "did not answer in time" in caplog.text, "the silence to be noticed")
    listener.wait_for_gap()
    assert listener.sees_a_new_object()


def test_a_watch_whose_position_has_expired_reports_a_gap_and_resumes(production, listener, caplog):
    # A restarted server remembers no version from before its start.
    listener.stream._since = "2"
    production.stop_api_server()
    production.start_api_server()
    listener.stream.start()
    listener.wait_for_gap()
    assert "too old resource version" in caplog.text
    assert listener.sees_a_new_object()
