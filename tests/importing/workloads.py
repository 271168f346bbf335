"""Workloads as people write them without Modelward, and the ways to bring them in."""

import yaml

from apps.delivery import batches
from tests.support.documents import answer


def deployment(name="legacy", image="tensorflow/serving:2.20.0", metadata=None, pod=None, **server):
    labels = {"app": name}
    container = {"name": "main", "image": image, "env": [{"name": "LEVEL", "value": "1"}], **server}
    template = {"metadata": {"labels": labels}, "spec": {"containers": [container], **(pod or {})}}
    spec = {"replicas": 2, "selector": {"matchLabels": labels}, "template": template}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name, **(metadata or {})}, "spec": spec}


def front(name="legacy", app="legacy"):
    spec = {"type": "NodePort", "selector": {"app": app}, "ports": [{"port": 80, "targetPort": 8501}]}
    return {"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}, "spec": spec}


def autoscaler(name="legacy", **metadata):
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": name}
    return {
        "apiVersion": "autoscaling/v2",
        "kind": "HorizontalPodAutoscaler",
        "metadata": {"name": name, **metadata},
        "spec": {"scaleTargetRef": target, "minReplicas": 1, "maxReplicas": 5},
    }


def config_map(name="settings"):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": {"batch": "8"}}


def mounting(name="settings"):
    return {"volumes": [{"name": "settings", "configMap": {"name": name}}]}


def text_of(*objects):
    return yaml.safe_dump_all(objects)


def create(site, *objects, manager="kubectl-create"):
    placed = ({**body, "metadata": {**body["metadata"], "namespace": site.name}} for body in objects)
    return [site.admin.create(body, manager=manager) for body in placed]


def discovered(site, **query):
    found = answer(site.client.get(f"clusters/{site.cluster.name}/discovered/", query))
    assert found["problems"] == []
    return {each["name"]: each for each in found["results"]}


def route(site, name="legacy", kind="Deployment"):
    return f"clusters/{site.cluster.name}/namespaces/{site.name}/discovered/{kind}/{name}/"


def propose_import(site, name="legacy", status=201, kind="Deployment", **fields):
    __tracebackhide__ = True
    return answer(site.client.post(f"{route(site, name, kind)}import/", fields), status)


def deliver(site):
    while batches.deliver_batch(site.cluster.pk):
        pass


def managers(live):
    return {each["manager"] for each in live["metadata"]["managedFields"]} - {"kube-controller-manager"}
