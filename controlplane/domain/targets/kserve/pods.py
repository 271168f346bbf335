"""A role's pod as KServe takes it: its model through KServe's storage, and its files without a ConfigMap."""

from collections.abc import Mapping
from dataclasses import replace

from controlplane.domain.json_types import JsonObject, present
from controlplane.domain.layers.merging import merge_members
from controlplane.domain.paths import value_at
from controlplane.domain.runtimes.base import CONFIG_DIRECTORY
from controlplane.domain.targets.pods import pod_template
from controlplane.domain.targets.resolved import ResolvedRole, ResolvedService


def storage_uri(service: ResolvedService) -> str | None:
    """The model, if KServe's storage can bring it. Otherwise the pod fetches it as it would under any target."""
    uri: str | None = service.spec.get("modelUri")
    if uri is None or uri.startswith("file:") or service.model.repository:
        return None
    if uri.startswith("pvc:"):
        # The server is told the file's name inside the mounted folder.
        return uri.removesuffix(f"/{service.model.file}") + "/" if service.model.file else uri
    is_beyond_llm_service = len(service.roles) > 1 and not uri.startswith(("s3:", "oci:"))
    return None if "modelSecret" in service.spec or is_beyond_llm_service else uri


def kserve_pod(service: ResolvedService, role: ResolvedRole, container: str) -> JsonObject:
    """A pod template. The scraping annotations are Modelward's, since Prometheus reaches the server in either mode."""
    if storage_uri(service):
        service = replace(service, model=replace(service.model, pod={}))
    template = pod_template(service, replace(role, files={}))
    template["spec"]["containers"][0]["name"] = container
    mount_files(template, role.files, "modelward-config", CONFIG_DIRECTORY)
    return template


def mount_files(template: JsonObject, files: Mapping[str, str], volume: str, directory: str) -> None:
    """Each file is an annotation of the pod, projected by the downward API. So a changed file rolls the pods."""
    if not files:
        return
    keys = {name: f"modelward.dev/{volume.removeprefix('modelward-')}.{name}" for name in sorted(files)}
    items = [{"path": name, "fieldRef": {"fieldPath": f"metadata.annotations['{key}']"}} for name, key in keys.items()]
    # Knative allows the downward API only inside a projected volume.
    source = {"name": volume, "projected": {"sources": [{"downwardAPI": {"items": items}}]}}
    mount = {"name": volume, "mountPath": directory, "readOnly": True}
    metadata, pod = template["metadata"], template["spec"]
    server = pod["containers"][0]
    metadata["annotations"] = metadata.get("annotations", {}) | {key: files[name] for name, key in keys.items()}
    pod["volumes"] = merge_members("volumes", [source], pod.get("volumes", ()))
    server["volumeMounts"] = merge_members("volumeMounts", [mount], server.get("volumeMounts", ()))


def move_security_to_server(pod: JsonObject) -> None:
    """Where a pod can have no security context, its server's container takes what a container can."""
    context, server = pod.pop("securityContext", {}), pod["containers"][0]
    shared = ("runAsUser", "runAsGroup", "runAsNonRoot", "seccompProfile")
    moved = {name: value for name, value in context.items() if name in shared}
    for container in (server, *pod.get("initContainers", ())):
        container |= present({"securityContext": moved | container.get("securityContext", {})})
    pod |= present({"securityContext": {name: value for name, value in context.items() if name not in shared}})


def declare_one_port(server: JsonObject) -> None:
    """Knative takes one port, under a name of its own. The others stay open, and a scrape needs no declaration."""
    ports = server.get("ports", [])
    numbers = {str(port.get("name")): port["containerPort"] for port in ports}
    for name, probe in list(server.items()):
        for check in ("httpGet", "tcpSocket") if name.endswith("Probe") else ():
            if isinstance(port := value_at(probe, (check, "port")), str):
                server[name] = probe | {check: probe[check] | {"port": numbers.get(port, port)}}
    server["ports"] = [{"containerPort": port["containerPort"], "protocol": "TCP"} for port in ports[:1]]
