"""The stand-in node, as seen through the real API server."""

import pytest
import requests

from controlplane.sandbox import ApiError
from tests.sandbox.pods import MODELS, event, iris_pod, is_ready, pod, processes_in, ready, species, waiting
from tests.support.waiting import wait_for

NAMESPACE = "sandbox-node"
SETOSA, VIRGINICA = [5.1, 3.5, 1.4, 0.2], [7.7, 3.0, 6.1, 2.3]


@pytest.fixture(scope="module")
def cluster(staging):
    staging.create_namespace(NAMESPACE)
    yield staging
    staging.admin.delete(f"/api/v1/namespaces/{NAMESPACE}")


def named(kind, name, **fields):
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "namespace": NAMESPACE}, **fields}


def test_a_pod_whose_image_is_lacking_is_marked_ready_and_says_so(cluster):
    helpers = [{"name": "fetch", "image": "fetch"}, {"name": "proxy", "image": "proxy", "restartPolicy": "Always"}]
    created = cluster.admin.create(pod(NAMESPACE, "lacking", initContainers=helpers))

    status = ready(cluster, created)["status"]

    assert [list(each["state"]) for each in status["initContainerStatuses"]] == [["terminated"], ["running"]]
    assert "only marked ready" in event(cluster, created, "SandboxStandIn")
    assert "does not have tensorflow/serving:2.20.0" in cluster.admin.logs(created)


def test_a_known_image_never_runs_another_command(cluster, tmp_path):
    created = cluster.admin.create(iris_pod(NAMESPACE, "other-command", command=["touch", str(tmp_path / "ran")]))

    ready(cluster, created)

    assert "no command of this image but mlserver" in event(cluster, created, "SandboxStandIn")
    assert not (tmp_path / "ran").exists()


def test_only_a_pod_with_the_toleration_gets_a_gpu(cluster):
    gpu = {"resources": {"limits": {"nvidia.com/gpu": "1"}}}
    toleration = {"key": "nvidia.com/gpu", "operator": "Exists", "effect": "NoSchedule"}
    refused = cluster.admin.create(pod(NAMESPACE, "intolerant", gpu))
    accepted = cluster.admin.create(pod(NAMESPACE, "tolerant", gpu, tolerations=[toleration]))

    assert ready(cluster, accepted)["spec"]["nodeName"] == "sandbox-gpu"
    assert "untolerated taint" in event(cluster, refused, "FailedScheduling")
    cluster.admin.delete(accepted)
    wait_for(lambda: cluster.admin.find(accepted) is None, "the pod to be gone")


def test_an_image_under_the_invalid_domain_cannot_be_pulled(cluster):
    created = cluster.admin.create(pod(NAMESPACE, "unpullable", {"image": "registry.invalid/model:1"}))

    waiting(cluster, created, "ImagePullBackOff")

    assert "registry.invalid/model:1" in event(cluster, created, "Failed")
    with pytest.raises(ApiError, match="waiting to start: ImagePullBackOff"):
        cluster.admin.logs(created)


def test_a_pod_waits_for_its_missing_volume_and_then_for_its_missing_secret(cluster):
    container = {
        "env": [{"name": "TOKEN", "valueFrom": {"secretKeyRef": {"name": "late", "key": "token"}}}],
        "volumeMounts": [{"name": "config", "mountPath": "/etc/config"}],
    }
    volumes = [{"name": "config", "configMap": {"name": "late"}}]
    created = cluster.admin.create(pod(NAMESPACE, "incomplete", container, volumes=volumes))

    assert event(cluster, created, "FailedMount").endswith('volume "config" : configmap "late" not found')
    cluster.admin.create(named("ConfigMap", "late"))
    status = waiting(cluster, created, "CreateContainerConfigError")
    assert status["state"]["waiting"]["message"] == 'secret "late" not found'
    cluster.admin.create(named("Secret", "late", stringData={"token": "x"}))
    ready(cluster, created)


def test_a_real_server_gets_its_pods_variables_and_files_and_ends_with_its_pod(cluster):
    model = '{"name": "iris", "implementation": "mlserver_sklearn.SKLearnModel", "parameters": {"uri": "/data/iris"}}'
    cluster.admin.create(named("ConfigMap", "model", data={"settings": model}))
    cluster.admin.create(named("ConfigMap", "tuning", data={"PARALLEL_WORKERS": "0"}))
    cluster.admin.create(named("Secret", "port", stringData={"number": "9090"}))
    container = {
        "image": "docker.io/seldonio/mlserver:any-tag",
        "command": ["mlserver", "start", "$(FOLDER)"],
        "envFrom": [{"prefix": "MLSERVER_", "configMapRef": {"name": "tuning"}}],
        "env": [
            {"name": "FOLDER", "value": "/etc/model"},
            {"name": "MLSERVER_HTTP_PORT", "valueFrom": {"secretKeyRef": {"name": "port", "key": "number"}}},
            {"name": "POD", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}},
            {"name": "PYTHONPATH", "value": "/etc/model"},
        ],
        "ports": [{"name": "http", "containerPort": 9090}],
        "volumeMounts": [{"name": "models", "mountPath": "/data"}, {"name": "model", "mountPath": "/etc/model"}],
        "readinessProbe": {"httpGet": {"path": "/v2/models/iris/ready", "port": "http"}},
    }
    files = {"name": "model", "items": [{"key": "settings", "path": "model-settings.json"}]}
    volumes = [MODELS, {"name": "model", "configMap": files}]
    created = cluster.admin.create(pod(NAMESPACE, "real", container, volumes=volumes))

    ip = ready(cluster, created)["status"]["podIP"]

    assert [species(ip, SETOSA, 9090), species(ip, VIRGINICA, 9090)] == [0, 2]
    assert "Loaded model 'iris'" in cluster.admin.logs(created)
    assert len(cluster.admin.logs(created, tailLines=2).splitlines()) == 2
    home = cluster.directory / "node" / "pods" / created["metadata"]["uid"][-12:]
    variables = b"".join((process / "environ").read_bytes() for process in processes_in(home)).split(b"\0")
    assert b"POD=real" in variables
    assert not [each for each in variables if each.startswith(b"PYTHONPATH=")]

    cluster.admin.delete(created)
    wait_for(lambda: cluster.admin.find(created) is None and not processes_in(home), "pod and server to be gone")


def test_a_server_that_crashes_is_restarted_with_back_off_and_its_last_words(cluster):
    crash = {"command": ["mlserver", "start", "--no-such-flag"], "terminationMessagePolicy": "FallbackToLogsOnError"}
    created = cluster.admin.create(iris_pod(NAMESPACE, "crashing", **crash))

    wait_for(lambda: waiting(cluster, created, "CrashLoopBackOff")["restartCount"], "a restart", timeout=120)

    found = cluster.admin.get(created)
    ending = found["status"]["containerStatuses"][0]["lastState"]["terminated"]
    assert (ending["exitCode"], ending["reason"]) == (2, "Error")
    assert "--no-such-flag" in ending["message"]
    assert "--no-such-flag" in cluster.admin.logs(created, previous="true")
    assert not is_ready(found)
    cluster.admin.delete(created)


def test_the_node_gives_logs_only_to_the_api_server(cluster, tmp_path):
    created = ready(cluster, cluster.admin.create(pod(NAMESPACE, "private")))
    port = cluster.admin.get("/api/v1/nodes/sandbox-cpu")["status"]["daemonEndpoints"]["kubeletEndpoint"]["Port"]
    (tmp_path / "ca.crt").write_text(cluster.ca)

    assert cluster.admin.logs(created)
    with pytest.raises(requests.ConnectionError):
        requests.get(
            f"https://127.0.0.1:{port}/containerLogs/{NAMESPACE}/private/server", verify=tmp_path / "ca.crt", timeout=30
        )
