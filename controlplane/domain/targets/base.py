"""What a target must say. Each is one module, and all else asks it instead of knowing its kinds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from controlplane.domain.documents import Document
from controlplane.domain.health import Assessment, Sight, assess_workloads, workload_hashes
from controlplane.domain.json_types import JsonObject
from controlplane.domain.layers.origins import Report
from controlplane.domain.layers.stack import Layer
from controlplane.domain.rendering import PresetLayer, Workload
from controlplane.domain.runtimes.base import Runtime
from controlplane.domain.targets.resolved import ResolvedService


@dataclass(frozen=True)
class Order:
    """A resolved service to build objects for, with what it was resolved from."""

    service: ResolvedService
    document: Document
    preset: PresetLayer | None
    defaults_version: int
    layers: Sequence[Layer]  # as written, in order, without the runtime's defaults
    written: JsonObject  # those layers merged, by role
    report: Report
    # Applies every layer's patches to a copy of the objects. Raises InvalidInput for all that is refused so far.
    patched: Callable[[list[JsonObject], Sequence[Workload]], list[JsonObject]]


@dataclass(frozen=True)
class Built:
    objects: list[JsonObject]  # in the order in which to apply them
    # Where a controller makes the pods, these name its children.
    workloads: tuple[Workload, ...]
    # Parts of the effective spec to replace, where the target has no use for some of the defaults.
    effective: JsonObject = field(default_factory=dict)


@dataclass(frozen=True)
class Target:
    name: str
    build: Callable[[Order], Built]
    assess: Callable[[Sight], Assessment] = assess_workloads
    # The pod-template-hash labels of the pods that the applied revision causes.
    template_hashes: Callable[[Sight], set[str]] = workload_hashes
    # Values by role, under the user's layers, given the merged spec, the runtime and the roles.
    defaults: Callable[[JsonObject, Runtime, Sequence[str]], JsonObject] = lambda spec, runtime, roles: {}
    # The custom resources that it hands to a controller, and the plain objects that the controller makes of one.
    kinds: tuple[str, ...] = ()
    children: Callable[[JsonObject], Sequence[JsonObject]] = lambda resource: ()
