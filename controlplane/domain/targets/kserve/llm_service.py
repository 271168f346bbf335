"""Builds the LLMInferenceService of a service with prefill and decode roles."""

from dataclasses import replace

from controlplane.domain.json_types import JsonObject, pick, present
from controlplane.domain.targets.kserve import terms
from controlplane.domain.targets.kserve.pods import kserve_pod, storage_uri
from controlplane.domain.targets.resolved import PROBES, ResolvedRole, ResolvedService


def settled_role(role: ResolvedRole) -> ResolvedRole:
    """The role with only the values that take effect."""
    unused = ["strategy", "progressDeadlineSeconds"]
    if role.role == "decode" and not role.values.get("automountServiceAccountToken"):
        # KServe's routing sidecar asks the API server which pods it may call.
        unused.append("automountServiceAccountToken")
    return replace(role, values={name: value for name, value in role.values.items() if name not in unused})


def llm_service(service: ResolvedService) -> JsonObject:
    prefill, decode = service.roles
    stored = storage_uri(service)
    uri = stored or service.spec.get("modelUri") or f"hf://{service.spec['modelId']}"
    spec = {
        "model": {"uri": uri, "name": service.spec["modelId"]},
        **({} if stored else {"storageInitializer": {"enabled": False}}),
        **_workload(service, decode),
        "prefill": _workload(service, prefill),
        "router": _router(service),
    }
    return service.resource(terms.LLM_SERVICE, service.name, None, spec=spec)


def _workload(service: ResolvedService, role: ResolvedRole) -> JsonObject:
    """KServe merges this over its presets. A command of our own keeps the flags out of their shell script."""
    # Told that the role is not decode, the pod comes without a routing sidecar: KServe adds its own.
    template = kserve_pod(service, replace(role, role="server"), terms.LLM_CONTAINER)
    server = template["spec"]["containers"][0]
    for name in PROBES:
        # Whatever is left out here comes from the preset's probe.
        server[name] = {"initialDelaySeconds": 1} | server[name]
        server[name]["httpGet"] = {"scheme": "HTTP"} | server[name]["httpGet"]
    return present(
        {
            "replicas": role.values["replicas"],
            "labels": template["metadata"]["labels"] | service.selector(role),
            "annotations": template["metadata"].get("annotations"),
            "template": template["spec"],
        }
    )


def _router(service: ResolvedService) -> JsonObject:
    """An empty section asks for KServe's defaults."""
    gateway = service.route("gateway")
    route = {"route": {}, "gateway": {"refs": [pick(gateway, "name", "namespace", "sectionName")]}} if gateway else {}
    return {"scheduler": {}, **route}
