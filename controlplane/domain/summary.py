"""What a change does to a service, in words."""

from collections.abc import Sequence

from controlplane.domain.diffs.noise import without_hash
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import key_of, title_of
from controlplane.domain.ownership import is_never_deleted
from controlplane.domain.paths import value_at
from controlplane.domain.rendering import Workload
from controlplane.domain.targets import pod_templates, with_children
from controlplane.domain.targets.moves import describe_move
from controlplane.domain.targets.templates import of_unknown_size

Objects = Sequence[JsonObject]
_MODEL = {"runtime": "Runtime", "modelId": "Model", "modelUri": "Model location"}


def gpus_of(objects: Objects) -> int:
    return sum(template.pods * template.gpus for template in pod_templates(objects))


def summarise(before: Objects, after: Objects, workloads: Sequence[Workload]) -> list[str]:
    """`workloads` are those of `after`."""
    old, new = _facts(before, workloads), _facts(after, workloads)
    sentences = describe_move(before, after)
    sentences += [
        f"{name}: {old[name]} → {value}" if name in old else f"{name}: {value}"
        for name, value in new.items()
        if old.get(name) != value
    ]
    if gpus_of(before) != gpus_of(after):
        sentences.append(f"GPUs: {gpus_of(before)} → {gpus_of(after)}")
    elif gpus_of(after):
        sentences.append(f"GPUs: {gpus_of(after)}, as before")
    dropped = sorted({*map(key_of, before)} - {*map(key_of, with_children(after))})
    removed = ["/".join(key) for key in dropped if not is_never_deleted(key)]
    staying = {without_hash(title_of(body)) for body in after}
    if any(without_hash(title) in staying for title in removed):
        sentences.append("A config file changes")
    if gone := [title for title in removed if without_hash(title) not in staying]:
        sentences.append(f"Removes {', '.join(gone)}")
    if kept := ["/".join(key) for key in dropped if is_never_deleted(key)]:
        sentences.append(f"Leaves {', '.join(kept)} in place")
    return sentences


def describe_model(before: JsonObject, after: JsonObject) -> list[str]:
    """Of two effective specs. The objects hold the model in another place for each runtime."""
    old, new = ({name: spec.get(key) or "none" for key, name in _MODEL.items()} for spec in (before, after))
    return [f"{name}: {old[name]} → {new[name]}" for name in new if old[name] != new[name]]


def describe_rollout(after: Objects, *, restarts: bool, before: Objects = ()) -> list[str]:
    if not restarts:
        return ["No pod restarts"]
    old, new = pod_templates(before), pod_templates(after)
    rolling = {(each.kind, each.name) for each in new if each not in old}
    spare = sum(each.surge * each.gpus for each in new if (each.kind, each.name) in rolling)
    return [*([f"Extra GPUs during the rollout: up to {spare}"] if spare else []), "Pods restart"]


def _facts(objects: Objects, workloads: Sequence[Workload]) -> dict[str, str]:
    facts = {}
    bodies = {key_of(body): body for body in with_children(objects)}
    templates = {(each.kind, each.name): each for each in reversed(pod_templates(objects))}
    for workload in workloads:
        key = (workload.kind, workload.name)
        if key not in templates:
            continue
        role = f" ({workload.role})" if len(workloads) > 1 else ""
        replicas = value_at(bodies[key], ("spec", "replicas"))
        facts[f"Replicas{role}"] = f"autoscaled up to {templates[key].pods}" if replicas is None else str(replicas)
        if templates[key] in of_unknown_size(objects):
            facts[f"Replicas{role}"] = "left to the cluster"
        for container in value_at(templates[key].template, ("spec", "containers")) or []:
            if container.get("name") == workload.container:
                facts[f"Image{role}"] = container.get("image") or "KServe's choice"
    return facts
