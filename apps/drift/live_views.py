"""A service's pods, events and logs, straight from its cluster. The caller has shown that the user may see it."""

from apps.clusters.connections import client_for
from apps.configs.models import Service
from controlplane.clients.kubernetes import ClusterError, ClusterUnreachable, KubeClient
from controlplane.domain.errors import Conflict, InvalidInput, NotFound
from controlplane.domain.health.listings import EventRow, PodRow, event_rows, pod_row
from controlplane.domain.json_types import JsonObject
from controlplane.domain.redaction import redact_echoes
from controlplane.domain.targets import with_children

LOG_LINES = 200
MAX_LOG_LINES = 2000


def list_pods(service: Service) -> list[PodRow]:
    return sorted((pod_row(pod, role) for role, pod in _pods(service)), key=lambda row: row.name)


def list_events(service: Service) -> list[EventRow]:
    rendering = service.target
    events = _client(service).find("Event", service.namespace.name)
    objects = with_children(rendering.objects_to_apply) if rendering else []
    return event_rows(events, objects, [pod for _, pod in _pods(service)])


def read_logs(service: Service, pod_name: str, container: str, *, lines: int, previous: bool) -> tuple[str, str]:
    """The container's name and its log. With no name given, it is the model server's."""
    role, pod = next((pair for pair in _pods(service) if pair[1]["metadata"]["name"] == pod_name), ("", None))
    if pod is None or service.target is None:
        raise NotFound
    container = container or next(each.container for each in service.target.workloads if each.role == role)
    if container not in (names := pod_row(pod, role).containers):
        raise InvalidInput.at("container", f"The pod's containers are: {', '.join(names)}.")
    try:
        text = _client(service).logs(service.namespace.name, pod_name, container, lines=lines, previous=previous)
    except ClusterError as error:
        if error.http_status == 400:
            raise Conflict(f"There is no such log yet: {error.detail}", code="no_log") from None
        raise
    return container, redact_echoes(text, pod["spec"])


def _pods(service: Service) -> list[tuple[str, JsonObject]]:
    found = []
    for workload in service.target.workloads if service.target else []:
        selector = ",".join(f"{key}={value}" for key, value in workload.selector.items())
        found += [(workload.role, pod) for pod in _client(service).find("Pod", service.namespace.name, labels=selector)]
    return found


def _client(service: Service) -> KubeClient:
    cluster = service.namespace.cluster
    if not cluster.reachable:
        raise ClusterUnreachable(f"The cluster {cluster} does not answer.")
    return client_for(cluster)
