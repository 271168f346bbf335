"""Builds what reaches a service's pods: Services, the PodMonitor, and routes from outside."""

from collections.abc import Iterator

from controlplane.domain.json_types import JsonObject, pick, present
from controlplane.domain.kinds import KINDS
from controlplane.domain.rendering import ROLE_LABEL, SERVICE_LABEL, TRACK_LABEL
from controlplane.domain.targets.resolved import SERVING, ResolvedRole, ResolvedService

_PICKER_PORT = 9002


def service_for(service: ResolvedService, role: ResolvedRole) -> JsonObject:
    ports = [
        {
            "name": port["name"],
            "port": port["containerPort"],
            "targetPort": port["containerPort"],
            **pick(port, "protocol"),
        }
        for port in role.values["ports"]
        if port["name"] != "nixl"  # pod to pod only
    ]
    if role.role == "decode":
        ports[0] |= {"port": service.pool_port, "targetPort": service.pool_port}
    # The track is left out, so that a canary's pods can join.
    spec = {"selector": service.role_labels(role) | (SERVING if role.nodes > 1 else {}), "ports": ports}
    return service.resource("Service", service.role_name(role), role, spec=spec)


def pod_monitors(service: ResolvedService) -> Iterator[JsonObject]:
    if not service.monitored or service.place.scrape != "podmonitor":
        return
    spec = {
        "selector": {"matchLabels": {SERVICE_LABEL: service.name}},
        # The operator adds namespace and pod, which completes the labels that scraping by annotations gives.
        "podTargetLabels": [SERVICE_LABEL, ROLE_LABEL, TRACK_LABEL, "pod-template-hash"],
        "podMetricsEndpoints": [{"port": service.roles[0].metrics_port, "path": service.spec["monitoring"]["path"]}],
    }
    monitor = service.resource("PodMonitor", service.name, None, spec=spec)
    monitor["metadata"]["labels"] |= {**service.place.monitor_labels, SERVICE_LABEL: service.name}
    yield monitor


def routes(service: ResolvedService) -> Iterator[JsonObject]:
    # Requests enter a disaggregated service at decode.
    backend: JsonObject = {"name": service.role_name(service.roles[-1]), "port": service.pool_port}
    if ingress := service.route("ingress"):
        yield _ingress(service, ingress, backend)
    if picker := service.route("endpointPicker"):
        yield _pool(service, picker)
        backend |= {"group": KINDS["InferencePool"].group, "kind": "InferencePool", "name": service.name}
    if gateway := service.route("gateway"):
        rule = {
            "matches": [{"path": {"type": "PathPrefix", "value": gateway.get("path", "/")}}],
            "backendRefs": [backend],
        }
        spec = {
            "parentRefs": [pick(gateway, "name", "namespace", "sectionName")],
            "hostnames": gateway.get("hostnames"),
            "rules": [rule],
        }
        yield service.resource("HTTPRoute", service.name, None, spec=present(spec))


def _ingress(service: ResolvedService, settings: JsonObject, backend: JsonObject) -> JsonObject:
    target = {"service": {"name": backend["name"], "port": {"number": backend["port"]}}}
    path = {"path": settings.get("path", "/"), "pathType": "Prefix", "backend": target}
    spec = pick(settings, "ingressClassName") | {"rules": [{"host": settings["host"], "http": {"paths": [path]}}]}
    if "tlsSecretName" in settings:
        spec["tls"] = [{"hosts": [settings["host"]], "secretName": settings["tlsSecretName"]}]
    ingress = service.resource("Ingress", service.name, None, spec=spec)
    ingress["metadata"] |= present({"annotations": {**service.annotations, **settings.get("annotations", {})}})
    return ingress


def _pool(service: ResolvedService, picker: JsonObject) -> JsonObject:
    spec = {
        "selector": {"matchLabels": {SERVICE_LABEL: service.name} | (SERVING if service.has_workers else {})},
        "targetPorts": [{"number": service.pool_port}],
        "endpointPickerRef": {
            "name": picker["name"],
            "port": {"number": picker.get("port", _PICKER_PORT)},
            "failureMode": picker.get("failureMode", "FailClose"),
        },
    }
    return service.resource("InferencePool", service.name, None, spec=spec)
