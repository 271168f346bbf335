"""Workloads whose size no document says, as under an autoscaler that was not imported with them."""

from collections.abc import Sequence

from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import AUTOSCALER_KINDS, key_of
from controlplane.domain.targets.templates import PodTemplate, pod_templates


def of_unknown_size(objects: Sequence[JsonObject]) -> list[PodTemplate]:
    scaled = {each["spec"]["scaleTargetRef"]["name"] for each in objects if each["kind"] in AUTOSCALER_KINDS}
    sized = {key_of(each) for each in objects if "replicas" in each.get("spec", {})}
    return [each for each in pod_templates(objects) if each.name not in scaled and (each.kind, each.name) not in sized]
