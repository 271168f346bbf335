"""A service with nothing left to decide, which is what a target builds its objects from."""

from collections.abc import Mapping
from dataclasses import dataclass

from controlplane.domain.json_types import JsonObject, present
from controlplane.domain.kinds import KINDS
from controlplane.domain.model_sources import Model
from controlplane.domain.rendering import ROLE_LABEL, SERVICE_LABEL, TRACK_LABEL, Place
from controlplane.domain.runtimes.base import Runtime

SERVER_CONTAINER = "server"
# Where some pods are workers of a group, this marks those that take requests.
SERVING = {"modelward.dev/serving": "true"}
PROBES = ("startupProbe", "readinessProbe", "livenessProbe")
NO_PRIVILEGES = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}


@dataclass(frozen=True)
class ResolvedRole:
    role: str  # server, prefill or decode
    key: str  # its field in the spec
    values: JsonObject
    files: Mapping[str, str]
    metrics_port: str  # by name

    @property
    def port(self) -> int:
        return int(self.values["ports"][0]["containerPort"])

    @property
    def nodes(self) -> int:
        return int(self.values.get("parallelism", {}).get("nodes", 1))

    @property
    def kind(self) -> str:
        return "LeaderWorkerSet" if self.nodes > 1 else "Deployment"


@dataclass(frozen=True)
class ResolvedService:
    name: str
    labels: Mapping[str, str]
    annotations: Mapping[str, str]
    place: Place
    runtime: Runtime
    spec: JsonObject
    model: Model
    roles: tuple[ResolvedRole, ...]

    @property
    def monitored(self) -> bool:
        return bool(self.spec["monitoring"]["enabled"])

    @property
    def has_workers(self) -> bool:
        return any(role.nodes > 1 for role in self.roles)

    @property
    def queue_metric(self) -> str | None:
        named: str | None = self.spec["monitoring"].get("metrics", {}).get("queue")
        return named if self.runtime.is_custom else self.runtime.queue_metric

    @property
    def pool_port(self) -> int:
        """Where every pod takes requests. In a decode pod that is the sidecar, which copies prefill's port."""
        return self.roles[0].port

    def route(self, section: str) -> JsonObject | None:
        """A section of `routing`, if some layer has completed it."""
        settings: JsonObject = self.spec.get("routing", {}).get(section, {})
        return settings if settings.keys() & {"name", "host"} else None

    def role_name(self, role: ResolvedRole) -> str:
        return self.name if role.role == "server" else f"{self.name}-{role.role}"

    def workload_name(self, role: ResolvedRole) -> str:
        # A LeaderWorkerSet makes a headless Service of its own name, which must not be ours.
        return self.role_name(role) + ("-group" if role.nodes > 1 else "")

    def role_labels(self, role: ResolvedRole) -> dict[str, str]:
        return {SERVICE_LABEL: self.name, ROLE_LABEL: role.role}

    def selector(self, role: ResolvedRole) -> dict[str, str]:
        return self.role_labels(role) | {TRACK_LABEL: "stable"}

    def scrape_annotations(self, role: ResolvedRole) -> dict[str, str]:
        port = next(port["containerPort"] for port in role.values["ports"] if port["name"] == role.metrics_port)
        path = self.spec["monitoring"]["path"]
        return {"prometheus.io/scrape": "true", "prometheus.io/port": str(port), "prometheus.io/path": path}

    def resource(self, kind: str, name: str, role: ResolvedRole | None, **body: object) -> JsonObject:
        metadata = {
            "name": name,
            "namespace": self.place.namespace,
            "labels": {**self.labels, **(self.role_labels(role) if role else {SERVICE_LABEL: self.name})},
            "annotations": dict(self.annotations),
        }
        return {"apiVersion": KINDS[kind].api_version, "kind": kind, "metadata": present(metadata), **body}
