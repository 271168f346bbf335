"""Manifests as other people write them, and the way from them to objects and back."""

import copy

import yaml

from controlplane.domain.convert import convert_file
from controlplane.domain.documents import dump_yaml, read_documents
from controlplane.domain.documents.tree import walk
from controlplane.domain.paths import parse_path, set_value
from controlplane.domain.render import render
from controlplane.domain.rendering import Place

LABELS = {"app": "flowers"}
SCRAPED = {"prometheus.io/scrape": "true", "prometheus.io/port": "8000"}
TENSORFLOW = {
    "name": "tf",
    "image": "tensorflow/serving:2.19.0",
    "args": ["--model_name=flowers", "--model_base_path=/models/flowers"],
    "ports": [{"containerPort": 8500, "protocol": "TCP"}],
}
TORCHSERVE = {"name": "torch", "image": "pytorch/torchserve:0.12.0-cpu"}
VLLM = {"name": "llm", "image": "vllm/vllm-openai:v0.11.0", "command": ["vllm", "serve", "org/model", "--port", "8000"]}


def resource(kind, name, api_version="v1", **body):
    return copy.deepcopy({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **body})


def template(*containers, labels=LABELS, annotations=None, **pod):
    metadata = {"labels": labels} | ({"annotations": annotations} if annotations else {})
    return {"metadata": metadata, "spec": {"containers": list(containers), **pod}}


def deployment(*containers, name="flowers", labels=LABELS, **pod):
    pods = template(*(containers or [TENSORFLOW]), labels=labels, **pod)
    return resource(
        "Deployment", name, "apps/v1", spec={"replicas": 2, "selector": {"matchLabels": labels}, "template": pods}
    )


def service(name="flowers-front", selector=LABELS):
    ports = [{"name": "grpc", "port": 80, "targetPort": 8500, "protocol": "TCP"}]
    return resource("Service", name, spec={"type": "NodePort", "selector": selector, "ports": ports})


def autoscaler(**fields):
    memory = {"name": "memory", "target": {"type": "AverageValue", "averageValue": "1Gi"}}
    spec = {
        "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "flowers"},
        "minReplicas": 2,
        "maxReplicas": 5,
        "metrics": [{"type": "Resource", "resource": memory}],
    }
    return resource("HorizontalPodAutoscaler", "flowers-hpa", "autoscaling/v2", spec=spec | fields)


def with_file(container, path, text, **pod):
    """A Deployment, and the ConfigMap that gives its server a file."""
    folder, _, name = path.rpartition("/")
    server = container | {"volumeMounts": [{"name": "settings", "mountPath": folder}]}
    volumes = [{"name": "settings", "configMap": {"name": "settings"}}]
    return [deployment(server, volumes=volumes, **pod), resource("ConfigMap", "settings", data={name: text})]


def group(leader=True):
    worker = template(VLLM | {"name": "worker", "command": ["ray", "start", "--block"]}, labels={"role": "worker"})
    front = VLLM | {"readinessProbe": {"tcpSocket": {"port": 8000}}}
    templates = (
        {"leaderTemplate": template(front), "workerTemplate": worker} if leader else {"workerTemplate": template(front)}
    )
    spec = {"replicas": 1, "leaderWorkerTemplate": {"size": 2, **templates}}
    return resource("LeaderWorkerSet", "big", "leaderworkerset.x-k8s.io/v1", spec=spec)


def inference_service(**predictor):
    model = {"modelFormat": {"name": "tensorflow"}, "storageUri": "s3://models/flowers", "runtimeVersion": "2.19.0"}
    spec = {"predictor": predictor if predictor.keys() & {"containers", "sklearn"} else {"model": model} | predictor}
    return resource("InferenceService", "flowers", "serving.kserve.io/v1beta1", spec=spec)


def llm_service(**more):
    pod = {"containers": [{"name": "main", "resources": {"limits": {"nvidia.com/gpu": "1"}}}]}
    spec = {"model": {"uri": "hf://org/model", "name": "chat"}, "router": {"gateway": {}, "route": {}}, "template": pod}
    return resource("LLMInferenceService", "llm", "serving.kserve.io/v1alpha2", spec=spec | more)


def text_of(*objects):
    return "---\n".join(map(dump_yaml, objects))


def converted(*objects):
    (document,) = convert_file(text_of(*objects)).documents
    return document


def notes_of(*objects):
    return "\n".join(map(str, convert_file(text_of(*objects)).notes))


def edited(document, edits=None, **place):
    """Renders the document after edits such as {"deployment.replicas": 3}."""
    data = yaml.safe_load(document.text)
    for path, value in (edits or {}).items():
        set_value(data["spec"], parse_path(path), value)
    return render(read_documents(dump_yaml(data))[0], Place(**place))


def by_kind(objects):
    """With each port's protocol spelt out, as rendering may do."""
    objects = copy.deepcopy(list(objects))
    for location, node in list(walk(objects)):
        if location[-2:-1] == ("ports",):
            node.setdefault("protocol", "TCP")
    return {(each["kind"], each["metadata"]["name"]): each for each in objects}


def assert_round_trip(*objects):
    document = converted(*objects)
    assert by_kind(edited(document).objects) == by_kind(objects)
    assert document.exact
    return document.data["spec"]
