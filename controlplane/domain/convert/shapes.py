"""The shape of a manifest, in the parts that converting reads. Its names may hold no placeholder."""

import re
from typing import Annotated, Any, get_args

from pydantic import AfterValidator, Field

from controlplane.domain.documents.tree import Location
from controlplane.domain.json_types import JsonObject
from controlplane.domain.spec.scalars import ObjectName
from controlplane.domain.spec.shape import Shape, misfits

_PLACEHOLDER = re.compile(r"\$[{(]?[A-Za-z_]\w*[})]?|\{\{.{0,80}?\}\}|<[^<>]{1,80}>")
_MESSAGES = {
    "missing": "is required; add it",
    "model_type": "must be a mapping",
    "dict_type": "must be a mapping",
    "list_type": "must be a list",
    "string_type": "must be text",
    "int_type": "must be a whole number, with no quotes",
    "too_short": "must not be empty",
}


def _filled_in(text: str) -> str:
    if found := _PLACEHOLDER.search(text):
        raise ValueError(f"{found[0][:80]} is a placeholder that was never filled in; put its value there")
    return text


# Kubernetes expands nothing in these, and would refuse the placeholder itself.
_Name = Annotated[str, AfterValidator(_filled_in)]
_Labels = dict[str, _Name]


class _Marks(Shape):
    labels: _Labels = {}
    annotations: dict[str, str] = {}


class _Named(Shape):
    name: _Name


class _Metadata(_Marks):
    name: Annotated[_Name, *get_args(ObjectName)[1:]]
    namespace: _Name = ""


class _Variable(_Named):
    value: str = ""


class _Port(Shape):
    name: str = ""
    container_port: int


class _Mount(_Named):
    mount_path: str
    sub_path: str = ""


class _Item(Shape):
    key: str
    path: str


class _Files(Shape):
    name: _Name = ""
    items: list[_Item] = []


class _Claim(Shape):
    claim_name: _Name


class _Volume(_Named):
    config_map: _Files | None = None
    persistent_volume_claim: _Claim | None = None


class _Server(Shape):
    name: str = ""
    image: _Name = ""
    command: list[str] = []
    args: list[str] = []
    env: list[_Variable] = []
    ports: list[_Port] = []
    volume_mounts: list[_Mount] = []
    resources: dict[str, Any] = {}


class _OpenContainer(_Server):
    name: _Name


class _Container(_OpenContainer):
    image: _Name


class _OpenPod(Shape):
    """One that a controller completes."""

    containers: list[_OpenContainer] = []
    init_containers: list[_OpenContainer] = []
    volumes: list[_Volume] = []
    service_account_name: _Name = ""
    node_selector: _Labels = {}
    affinity: dict[str, JsonObject] = {}


class _Pod(_OpenPod):
    containers: Annotated[list[_Container], Field(min_length=1)]  # type: ignore[assignment]


class _Template(Shape):
    metadata: _Marks | None = None
    spec: _Pod


class _Selector(Shape):
    match_labels: _Labels = {}
    match_expressions: list[JsonObject] = []


class _Deployment(Shape):
    replicas: int = 1
    selector: _Selector
    template: _Template


class _Group(Shape):
    size: int = 1
    leader_template: _Template | None = None
    worker_template: _Template


class _LeaderWorkerSet(Shape):
    replicas: int = 1
    leader_worker_template: _Group


class _ServicePort(Shape):
    port: int


class _Service(Shape):
    selector: _Labels = {}
    ports: list[_ServicePort] = []


class _Autoscaler(Shape):
    scale_target_ref: _Named
    min_replicas: int = 1
    max_replicas: int
    metrics: list[JsonObject] = []


class _Model(_Server):
    model_format: _Named
    runtime: _Name = ""
    storage_uri: _Name = ""


class _Predictor(_OpenPod, _Marks):
    model: _Model | None = None
    min_replicas: int = 1
    max_replicas: int = 0


class _InferenceService(Shape):
    predictor: _Predictor


class _LlmRole(_Marks):
    replicas: int = 1
    template: _OpenPod | None = None


class _LlmModel(Shape):
    uri: _Name
    name: _Name = ""


class _LlmService(_LlmRole):
    model: _LlmModel | None = None
    prefill: _LlmRole | None = None


class _ServingRuntime(_OpenPod, _Marks):
    containers: Annotated[list[_OpenContainer], Field(min_length=1)]


class _NamedPort(_Named):
    port: int


class _Routing(Shape):
    model_name: str
    ports: list[_NamedPort] = []
    gateway_refs: list[_Named] = []


class _Artifacts(Shape):
    uri: _Name
    auth_secret_name: _Name = ""


class _Accelerators(Shape):
    label_key: str
    label_values: list[str]


class _ModelRole(_OpenPod):
    replicas: int = 1
    accelerator_types: _Accelerators | None = None


class _ModelService(Shape):
    routing: _Routing
    model_artifacts: _Artifacts
    base_config_map_ref: _Named | None = None
    prefill: _ModelRole | None = None
    decode: _ModelRole | None = None


class _BaseTemplate(Shape):
    metadata: _Marks | None = None
    spec: _OpenPod | None = None


class _BaseDeployment(Shape):
    template: _BaseTemplate | None = None


class _Object(Shape):
    api_version: str
    metadata: _Metadata
    data: dict[str, str] = {}


_SPECS: dict[str, type[Shape]] = {
    "Deployment": _Deployment,
    "LeaderWorkerSet": _LeaderWorkerSet,
    "Service": _Service,
    "HorizontalPodAutoscaler": _Autoscaler,
    "InferenceService": _InferenceService,
    "LLMInferenceService": _LlmService,
    "ServingRuntime": _ServingRuntime,
    "ClusterServingRuntime": _ServingRuntime,
    "ModelService": _ModelService,
}


def shape_faults(body: JsonObject) -> list[tuple[Location, str]]:
    spec = _SPECS.get(body["kind"])
    return _faults(_Object, body, ()) + (_faults(spec, body.get("spec"), ("spec",)) if spec else [])


def base_deployment_faults(spec: object) -> list[tuple[Location, str]]:
    """Of the half-written Deployment in an llm-d base config."""
    return _faults(_BaseDeployment, spec, ("spec",))


def _faults(shape: type[Shape], value: object, location: Location) -> list[tuple[Location, str]]:
    return [
        ((*location, *each["loc"]), _MESSAGES.get(each["type"]) or each["msg"].removeprefix("Value error, "))
        for each in misfits(shape, value)
    ]
