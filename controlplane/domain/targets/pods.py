"""Builds a role's pod template."""

import re

from controlplane.domain.json_types import JsonObject, pick, present
from controlplane.domain.layers.merging import merge_members
from controlplane.domain.layers.stack import runs_a_shell
from controlplane.domain.runtimes import vllm
from controlplane.domain.runtimes.base import CACHE_DIRECTORY, CONFIG_DIRECTORY
from controlplane.domain.targets.layouts import CONTAINER_FIELDS, POD_FIELDS, SERVING_FIELDS
from controlplane.domain.targets.resolved import NO_PRIVILEGES, SERVER_CONTAINER, SERVING, ResolvedRole, ResolvedService

# Puts the end of a crashed container's log into its status.
_LAST_WORDS = {"terminationMessagePolicy": "FallbackToLogsOnError"}


def config_map_name(service: ResolvedService, role: ResolvedRole) -> str:
    """Before the hash of its content is added."""
    return f"{service.role_name(role)}-config"


def pod_template(service: ResolvedService, role: ResolvedRole, *, worker: bool = False) -> JsonObject:
    """A worker only computes for its leader: it takes no requests, so it has no ports, probes or scraping."""
    values = role.values
    volumes, mounts = pod_volumes(service, role)
    server = {
        "name": SERVER_CONTAINER,
        **pick(values, *CONTAINER_FIELDS, *(() if worker else SERVING_FIELDS)),
        # The API server drops an empty value.
        "env": [{key: value for key, value in each.items() if value != ""} for each in values.get("env", ())],
        "volumeMounts": mounts,
        **_LAST_WORDS,
    }
    if role.nodes > 1 and service.runtime.group_args and not runs_a_shell(values):
        server["args"] = service.runtime.style.merge(values.get("args", []), service.runtime.group_args(not worker))
    helpers = list(service.model.pod.get("initContainers", ()))
    if role.role == "decode" and not worker:
        helpers.append(vllm.routing_sidecar(service.pool_port, role.port))
    pull_secrets = (service.model.pod.get("imagePullSecrets", ()), values.get("imagePullSecrets", ()))
    spec = {
        **pick(values, *POD_FIELDS),
        "containers": [present(server)],
        "initContainers": [present(each | _LAST_WORDS | {"securityContext": NO_PRIVILEGES}) for each in helpers],
        "volumes": volumes,
        "securityContext": values.get("podSecurityContext"),
        "imagePullSecrets": merge_members("imagePullSecrets", *pull_secrets),
        # A Service called vllm, say, would set VLLM_PORT to an address and crash the server.
        "enableServiceLinks": False,
    }
    is_annotated = service.monitored and service.place.scrape == "annotations" and not worker
    serving = SERVING if service.has_workers and not worker else {}
    metadata = {
        "labels": values.get("podLabels", {}) | _pool_labels(service, role) | serving | service.selector(role),
        "annotations": values.get("podAnnotations", {}) | (service.scrape_annotations(role) if is_annotated else {}),
    }
    return {"metadata": present(metadata), "spec": present(spec)}


def pod_volumes(service: ResolvedService, role: ResolvedRole) -> tuple[list[JsonObject], list[JsonObject]]:
    """The volumes and the server's mounts. The user's own replace these by name and by path."""
    own = role.values.get("volumeMounts", [])
    volumes = list(service.model.pod.get("volumes", ()))
    mounts = list(service.model.pod.get("volumeMounts", ()))

    def add(name: str, path: str, source: JsonObject, **options: bool) -> None:
        if path not in {mount["mountPath"] for mount in own if mount["name"] != name}:
            volumes.append({"name": name, **source})
            mounts.append({"name": name, "mountPath": path, **options})

    if role.files:
        add(
            "modelward-config", CONFIG_DIRECTORY, {"configMap": {"name": config_map_name(service, role)}}, readOnly=True
        )
    if service.runtime.llm:
        add("modelward-cache", CACHE_DIRECTORY, {"emptyDir": {}})
    if service.runtime.shared_memory or "sharedMemory" in role.values:
        add(
            "modelward-shm",
            "/dev/shm",
            {"emptyDir": present({"medium": "Memory", "sizeLimit": role.values.get("sharedMemory")})},
        )
    return merge_members("volumes", volumes, role.values.get("volumes", ())), merge_members("volumeMounts", mounts, own)


def _pool_labels(service: ResolvedService, role: ResolvedRole) -> dict[str, str]:
    """What llm-d's endpoint picker and dashboards look for."""
    if role.role == "server":
        return {}
    return {
        "llm-d.ai/role": role.role,
        "llm-d.ai/inference-serving": "true",
        "llm-d.ai/engine-type": service.runtime.name,
        "llm-d.ai/model": re.sub(r"[^A-Za-z0-9_.-]+", "-", service.spec["modelId"])[:63].strip("-_."),
    }
