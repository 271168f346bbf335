"""Moving a service to or from KServe, which runs pods of its own under names of its own."""

from collections.abc import Collection, Sequence

from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import Key
from controlplane.domain.paths import value_at
from controlplane.domain.targets import kserve, target_of, with_children
from controlplane.domain.targets.kserve.terms import INFERENCE_SERVICE


def describe_move(before: Sequence[JsonObject], after: Sequence[JsonObject]) -> list[str]:
    if not before or not after:
        return []
    old, new = target_of(before).name, target_of(after).name
    sentences = [f"Target: {old} → {new}"] if old != new else []
    if _kserve_kinds(before) != _kserve_kinds(after):
        sentences.append("The old pods stop at once, and no request is served until the new ones are ready")
        sentences.append(f"Address in the cluster: {_address(before)} → {_address(after)}")
    return sentences


def leaving_maker(live: JsonObject, leaving: Collection[Key]) -> Key | None:
    """The KServe resource among `leaving` that made `live`. Its Service and routes have the service's very name."""
    owners = ((owner["kind"], owner["name"]) for owner in live["metadata"].get("ownerReferences") or ())
    return next((key for key in owners if key in leaving and key[0] in kserve.TARGET.kinds), None)


def leaves_kserve(leaving: Collection[Key]) -> bool:
    return any(kind in kserve.TARGET.kinds for kind, _ in leaving)


def _kserve_kinds(objects: Sequence[JsonObject]) -> set[str]:
    return {each["kind"] for each in objects} & set(kserve.TARGET.kinds)


def _address(objects: Sequence[JsonObject]) -> str:
    """Of the last Service: requests enter a disaggregated service at decode."""
    for each in reversed(with_children(objects)):
        name = each["metadata"]["name"]
        if each["kind"] == "Service" and (ports := value_at(each, ("spec", "ports"))):
            return f"{name}:{ports[0].get('port')}"
        if each["kind"] in kserve.TARGET.kinds:
            return f"{name}-predictor:80" if each["kind"] == INFERENCE_SERVICE else f"{name}-kserve-workload-svc:8000"
    return "none"
