"""Starting, stopping, killing and breaking a sandbox of the test's own."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import requests

from controlplane.domain.errors import Unavailable
from controlplane.sandbox import Admin, Sandbox
from tests.sandbox.pods import iris_pod, metric, pod, processes_in, ready, species
from tests.support.waiting import wait_for

pytestmark = pytest.mark.cluster

FIRST_RUN = """
import json, pathlib, sys
from controlplane.sandbox import Sandbox
from tests.sandbox.pods import iris_pod, metric, ready
from tests.support.waiting import wait_for

with Sandbox(pathlib.Path(sys.argv[1]), ["local"], namespaces=["models"]) as sandbox:
    cluster = sandbox.clusters["local"]
    iris = iris_pod("models", "iris")
    iris["metadata"]["annotations"] = {"prometheus.io/scrape": "true", "prometheus.io/port": "8082"}
    ready(cluster, cluster.admin.create(iris))
    wait_for(lambda: metric(cluster, "count_over_time(up[1h])") > 1, "two scrapes")
    token = cluster.service_account_token("models", "reader")
    first_scrape = metric(cluster, "min_over_time(timestamp(up)[1h:1s])")
    print(json.dumps([cluster.server, cluster.prometheus_url, cluster.ca, token, first_scrape]), flush=True)
    sys.stdin.read()
"""


def test_after_kill_9_nothing_is_left_and_the_next_start_has_everything(tmp_path):
    directory = tmp_path / "a sandbox"
    command = [sys.executable, "-c", FIRST_RUN, directory]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=Path(__file__).parents[2]) as run:
        server, prometheus, ca, token, first_scrape = json.loads(run.stdout.readline())
        assert processes_in(directory)
        run.kill()
    wait_for(lambda: not processes_in(directory), "every process to end")

    with Sandbox(directory, ["local"], namespaces=["models"]) as sandbox:
        cluster = sandbox.clusters["local"]
        assert (cluster.server, cluster.prometheus_url, cluster.ca) == (server, prometheus, ca)
        (tmp_path / "ca.crt").write_text(ca)
        assert Admin(server, tmp_path / "ca.crt", token).get("/api")["versions"] == ["v1"]
        assert metric(cluster, f"count_over_time(up[1h] @ {first_scrape + 0.5})") == 1
        # No wait between ready and the request: a ready status from the first run must not survive the start.
        assert species(ready(cluster, iris_pod("models", "iris"))["status"]["podIP"], [5.1, 3.5, 1.4, 0.2]) == 0
    wait_for(lambda: not processes_in(directory), "every process to end")


def test_a_cluster_carries_on_after_each_fault_that_tests_can_cause(tmp_path):
    with Sandbox(tmp_path, ["local"], namespaces=[]) as sandbox:
        cluster = sandbox.clusters["local"]
        health = f"{cluster.server}/readyz"
        (tmp_path / "ca.crt").write_text(cluster.ca)

        cluster.freeze()
        with pytest.raises(requests.Timeout):
            requests.get(health, verify=tmp_path / "ca.crt", timeout=0.3)
        cluster.thaw()

        cluster.stop_api_server()
        cluster.stop_prometheus()
        for url in (health, cluster.prometheus_url):
            with pytest.raises(requests.ConnectionError, match="refused"):
                requests.get(url, timeout=30)
        cluster.start_api_server()
        cluster.start_prometheus()

        ready(cluster, cluster.admin.create(pod("default", "afterwards", nodeName="sandbox-cpu")))
        assert metric(cluster, "vector(1)") == 1


def test_a_part_that_does_not_come_up_is_named_with_its_log(tmp_path):
    (tmp_path / "clusters/broken").mkdir(parents=True)
    (tmp_path / "clusters/broken/etcd").write_text("a file where etcd wants a folder")

    with pytest.raises(Unavailable, match=r"^etcd of cluster broken stopped .* See .*/logs/etcd\.log\.$"):
        Sandbox(tmp_path, ["broken"]).start()

    wait_for(lambda: not processes_in(tmp_path), "every process to end")


def test_an_interrupted_start_leaves_nothing_running(tmp_path):
    def interrupt(line):
        if line == "Starting cluster second":
            assert processes_in(tmp_path)
            raise KeyboardInterrupt

    sandbox = Sandbox(tmp_path, ["first", "second"], progress=interrupt)
    with pytest.raises(KeyboardInterrupt):
        sandbox.start()
    sandbox.stop()

    wait_for(lambda: not processes_in(tmp_path), "every process to end")
