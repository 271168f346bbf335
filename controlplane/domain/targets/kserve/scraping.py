"""The PodMonitor for pods that KServe runs."""

from collections.abc import Iterator

from controlplane.domain.json_types import JsonObject
from controlplane.domain.paths import value_at
from controlplane.domain.rendering import ROLE_LABEL
from controlplane.domain.targets import network
from controlplane.domain.targets.kserve import terms
from controlplane.domain.targets.resolved import ResolvedService


def pod_monitors(service: ResolvedService) -> Iterator[JsonObject]:
    for monitor in network.pod_monitors(service):
        # A transformer's pods carry the service's label too, but no role.
        monitor["spec"]["selector"]["matchExpressions"] = [{"key": ROLE_LABEL, "operator": "Exists"}]
        if terms.uses_knative(service.spec):
            role = service.roles[0]
            (endpoint,) = monitor["spec"]["podMetricsEndpoints"]
            endpoint["port"] = terms.KNATIVE_PORT_NAME
            if (port := int(service.scrape_annotations(role)["prometheus.io/port"])) != role.port:
                endpoint["relabelings"] = [_to_port(str(port))]
        yield monitor


def only_moves_the_port(rules: object) -> bool:
    """Whether a monitor's relabelings are exactly the one that is written here, which keeps to the pod."""
    first = rules[0] if isinstance(rules, list) and rules else None
    port = str(value_at(first, ("replacement",))).partition(":")[2]
    return port.isascii() and port.isdigit() and rules == [_to_port(port)]


def _to_port(port: str) -> JsonObject:
    """A rule that scrapes another port of the same pod. A monitor can name only declared ports."""
    return {
        "action": "replace",
        "sourceLabels": ["__address__"],
        "regex": "(.+):[0-9]+",
        "targetLabel": "__address__",
        "replacement": f"$1:{port}",
    }
