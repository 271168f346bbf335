"""Plays the part of KServe's controller. It follows KServe's source, and proves nothing about KServe."""

import json

from controlplane.domain.targets.kserve.children import LLM_POD_INPUTS, pod_groups
from tests.language.writing import rendered, spec_for

KSERVE_CRDS = (
    "serving.kserve.io_inferenceservices",
    "serving.kserve.io_llminferenceservices",
    "serving.kserve.io_clusterservingruntimes",
    "monitoring.coreos.com_pod",
)
SPLIT = {"target": "kserve", "modelId": "org/model", "prefillDeployment": {}, "decodeDeployment": {}}
_NOT_OF_PODS = ("minReplicas", "maxReplicas", "scaleMetric", "scaleTarget", *LLM_POD_INPUTS)
_CHOOSING = ("modelFormat", "runtime", "protocolVersion", "storageUri")


def kserve(runtime="tensorflow-serving", settings=None, **fields):
    return spec_for(runtime, target="kserve", **({"kserve": settings} if settings else {}), **fields)


def predictor(spec, **place):
    return rendered(spec, **place).objects[0]["spec"]["predictor"]


def deployments_for(resource, serving_runtime=None):
    deployments = []
    for group in pod_groups(resource):
        template = json.loads(json.dumps(group.template))
        template["spec"] = {key: value for key, value in template["spec"].items() if key not in _NOT_OF_PODS}
        server = template["spec"]["containers"][0]
        template["spec"]["containers"][0] = {key: value for key, value in server.items() if key not in _CHOOSING}
        if serving_runtime:
            _merge(template, serving_runtime["spec"], resource["metadata"]["name"])
        template["metadata"]["annotations"].pop("kubectl.kubernetes.io/last-applied-configuration", None)
        spec = {"replicas": group.fewest, "selector": {"matchLabels": group.selector}, "template": template}
        metadata = {"name": group.name, "namespace": resource["metadata"]["namespace"]}
        deployments.append({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": spec})
    return deployments


def _merge(template, runtime, name):
    pod = template["spec"]
    base, own = json.loads(json.dumps(runtime["containers"][0]).replace("{{.Name}}", name)), pod["containers"][0]
    added = {field: [*base.get(field, ()), *own.get(field, ())] for field in ("args", "env", "volumeMounts")}
    pod["containers"][0] = base | own | added | {"image": own["image"] or base["image"]}
    pod["volumes"] = [*runtime.get("volumes", ()), *pod.get("volumes", ())]
    template["metadata"]["annotations"] = runtime.get("annotations", {}) | template["metadata"]["annotations"]


def reconcile(admin, resource, ready="True"):
    """Makes the resource's Deployments, and reports it ready at once, as KServe may while its pods crash."""
    live = admin.get(resource)
    for deployment in deployments_for(live):
        deployment["metadata"]["ownerReferences"] = [owner_reference(live)]
        admin.apply(deployment, manager="kserve-controller")
    report(admin, live, {"conditions": [{"type": "Ready", "status": ready}]})


def report(admin, resource, status):
    metadata = resource["metadata"]
    path = admin.path(resource["apiVersion"], resource["kind"], metadata["namespace"], metadata["name"])
    admin.patch(f"{path}/status", {"status": status}, manager="kserve-controller")


def owner_reference(live):
    identity = {key: live["metadata"][key] for key in ("name", "uid")}
    return {"apiVersion": live["apiVersion"], "kind": live["kind"], "controller": True, **identity}
