"""Makes a role's parallelism, its engine's flags and its GPU count agree."""

import math

from controlplane.domain.json_types import JsonObject
from controlplane.domain.paths import Path
from controlplane.domain.quantities import count_gpus, is_gpu, is_other_accelerator
from controlplane.domain.render.settling import Settler
from controlplane.domain.runtimes.base import Setting

_DIMENSIONS = ("tensor", "pipeline", "data")
_MOST = 1024
_LOCAL_DATA = Setting("args", "data-parallel-size-local")


def settle_gpus(settler: Settler) -> tuple[JsonObject, JsonObject]:
    """The role's parallelism and resources."""
    runtime, report = settler.layered.runtime, settler.layered.report
    degrees, written_at = _degrees(settler)
    resources = _with_device_limits(settler.role.get("resources", {}))
    gpus, needed = count_gpus(resources), _needed(settler, degrees)
    stages = degrees.get("pipeline", 1)
    if "nodes" not in degrees and stages > 1 and gpus * stages == needed:
        degrees["nodes"] = stages
        report.warn(written_at, f"each pod's {gpus} GPUs hold one stage, so a replica spans {stages} nodes")
    nodes = degrees.get("nodes", 1)
    if nodes > 1 and "nodes" in runtime.parallelism:
        settler.decide(runtime.parallelism["nodes"], nodes)
    if not runtime.parallelism or (not gpus and _runs_without_gpus(settler, resources)):
        return degrees, resources

    sum_up = f"parallelism needs {needed} GPUs" + (f" on {nodes} nodes" if nodes > 1 else "")
    is_stated = any(map(is_gpu, resources.get("limits", ())))
    if needed % nodes:
        report.refuse(written_at, f"{sum_up}, which does not divide evenly; change nodes, tensor or pipeline")
    elif not is_stated and needed > 1:
        resources = resources | {"limits": resources.get("limits", {}) | {"nvidia.com/gpu": str(needed // nodes)}}
    elif needed > 1 and gpus * nodes < needed:
        remedy = f"ask for {needed // nodes}, lower the parallelism" + (", or set nodes" if runtime.group_args else "")
        report.refuse(written_at, f"{sum_up}, but each pod has {gpus}; {remedy}")
    elif gpus * nodes > needed:
        message = f"each pod has {gpus} GPUs, but the engine will use {needed // nodes}; raise parallelism.tensor"
        report.warn((settler.key, "resources"), message)
    return degrees, resources


def _runs_without_gpus(settler: Settler, resources: JsonObject) -> bool:
    """A rank may then be a chip, one of its cores or a processor's socket, so their number is left to the user."""
    limits, stock_image = resources.get("limits", ()), settler.layered.runtime.image
    is_on_processors = any(map(is_gpu, limits)) and settler.role.get("image", stock_image) != stock_image
    return is_on_processors or any(map(is_other_accelerator, limits))


def _degrees(settler: Settler) -> tuple[dict[str, int], Path]:
    runtime = settler.layered.runtime
    degrees: dict[str, int] = {}
    written_at: Path = (settler.key, "parallelism")
    for name in (*_DIMENSIONS, "nodes"):
        field: Path = (settler.key, "parallelism", name)
        typed = settler.role.get("parallelism", {}).get(name, 1)
        if setting := runtime.parallelism.get(name):
            if number := settler.number(setting, _MOST, field):
                degrees[name] = number
                if name != "nodes" or number == 1:
                    settler.decide(setting, number)
                if "parallelism" not in settler.role:
                    written_at = settler.path_of(setting)
        elif name == "nodes" and runtime.group_args and typed > 1:
            degrees[name] = typed
        elif typed > 1:
            has = f"only {' and '.join(runtime.parallelism)}" if runtime.parallelism else "no"
            settler.layered.report.refuse(
                field, f"{runtime.name} has {has} parallelism that can be set here; remove this"
            )
    return degrees, written_at


def _needed(settler: Settler, degrees: dict[str, int]) -> int:
    counts = {name: degrees.get(name, 1) for name in _DIMENSIONS}
    if local := settler.number(_LOCAL_DATA, _MOST):
        counts["data"] = local * degrees.get("nodes", 1)
    if settler.layered.runtime.style.find(settler.role.get("args", ()), "enable-dp-attention"):
        counts["data"] = 1  # SGLang then takes its data ranks from among the tensor ranks
    return math.prod(counts.values())


def _with_device_limits(resources: JsonObject) -> JsonObject:
    """Kubernetes refuses a device that is requested with no limit."""
    devices = {name: amount for name, amount in resources.get("requests", {}).items() if "/" in name}
    return resources | {"limits": devices | resources.get("limits", {})} if devices else resources
