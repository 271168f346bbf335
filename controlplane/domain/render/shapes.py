"""The shape that a patched object must keep, so that its pods and their GPUs can still be counted."""

from typing import Annotated, Any

from pydantic import AfterValidator, Field

from controlplane.domain.documents.tree import field_name
from controlplane.domain.json_types import JsonObject
from controlplane.domain.quantities import parse_quantity
from controlplane.domain.spec.shape import Shape, misfits

_Count = Annotated[int, Field(ge=0, le=2**31 - 1)]
_Amount = _Count | Annotated[str, Field(pattern=r"^[0-9]{1,3}%$")]


class _Metadata(Shape):
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}


class _Resources(Shape):
    requests: dict[str, Annotated[str, AfterValidator(parse_quantity)]] = {}
    limits: dict[str, Annotated[str, AfterValidator(parse_quantity)]] = {}


class _Named(Shape):
    name: str


class _Port(Shape):
    container_port: int


class _Mount(_Named):
    mount_path: str


class _Container(_Named):
    image: str
    command: list[str] = []
    args: list[str] = []
    env: list[_Named] = []
    env_from: list[JsonObject] = []
    ports: list[_Port] = []
    volume_mounts: list[_Mount] = []
    security_context: JsonObject = {}
    resources: _Resources | None = None


class _PodSpec(Shape):
    containers: list[_Container]
    init_containers: list[_Container] = []
    volumes: list[_Named] = []
    tolerations: list[JsonObject] = []
    image_pull_secrets: list[_Named] = []
    security_context: JsonObject = {}


class _Pod(Shape):
    metadata: _Metadata | None = None
    spec: _PodSpec


class _Rolling(Shape):
    max_surge: _Amount = 0
    max_unavailable: _Amount = 0


class _Strategy(Shape):
    rolling_update: _Rolling | None = None
    rolling_update_configuration: _Rolling | None = None


class _Deployment(Shape):
    replicas: _Count = 1
    strategy: _Strategy | None = None
    template: _Pod


class _Group(Shape):
    size: Annotated[int, Field(ge=1, le=2**31 - 1)] = 1
    leader_template: _Pod | None = None
    worker_template: _Pod


class _LeaderWorkerSet(Shape):
    replicas: _Count = 1
    rollout_strategy: _Strategy | None = None
    leader_worker_template: _Group


class _Service(Shape):
    ports: list[JsonObject] = []


class _Autoscaler(Shape):
    max_replicas: _Count


class _ScaledObject(Shape):
    max_replica_count: _Count


class _Object(Shape):
    metadata: _Metadata
    spec: JsonObject = {}
    data: dict[str, str] = {}


_SPECS: dict[str, type[Shape]] = {
    "Deployment": _Deployment,
    "LeaderWorkerSet": _LeaderWorkerSet,
    "Service": _Service,
    "HorizontalPodAutoscaler": _Autoscaler,
    "ScaledObject": _ScaledObject,
}


def shape_fault(resource: JsonObject) -> str | None:
    spec = _SPECS.get(str(resource.get("kind")))
    return _fault(_Object, resource, ()) or (spec and _fault(spec, resource.get("spec"), ("spec",))) or None


def _fault(shape: type[Shape], value: Any, location: tuple[str, ...]) -> str | None:
    if not (found := misfits(shape, value)):
        return None
    first = found[0]
    path = field_name((*location, *(step for step in first["loc"] if "constrained" not in str(step))))
    if first["type"] == "missing":
        return f"leaves the object without {path}; add it, or check the name (the server's container is server)"
    cause = "must be a mapping" if first["type"] == "model_type" else first["msg"].replace("Input should", "must")
    return f"leaves the object with a bad {path}: {cause}"
