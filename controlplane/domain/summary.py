"""What a change does to a service, in words and as a diff."""

import difflib
from collections.abc import Iterator, Sequence

from controlplane.domain.documents import dump_yaml
from controlplane.domain.importing.scaling import of_unknown_size
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import key_of, title_of
from controlplane.domain.ownership import is_never_deleted
from controlplane.domain.paths import value_at
from controlplane.domain.rendering import Workload
from controlplane.domain.targets import pod_templates, with_children
from controlplane.domain.targets.moves import describe_move

Objects = Sequence[JsonObject]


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
    if removed := ["/".join(key) for key in dropped if not is_never_deleted(key)]:
        sentences.append(f"Removes {', '.join(removed)}")
    if kept := ["/".join(key) for key in dropped if is_never_deleted(key)]:
        sentences.append(f"Leaves {', '.join(kept)} in place")
    return sentences


def describe_rollout(after: Objects, *, restarts: bool) -> list[str]:
    if not restarts:
        return ["No pod restarts"]
    spare = sum(template.surge * template.gpus for template in pod_templates(after))
    return [*([f"Extra GPUs during the rollout: up to {spare}"] if spare else []), "Pods restart"]


def text_diff(before: str, after: str, before_name: str, after_name: str) -> str:
    if not before and len(added := after.splitlines()) > 1:
        # The same text as difflib's, many times sooner, for each object of each new service.
        return f"--- {before_name}\n+++ {after_name}\n@@ -0,0 +1,{len(added)} @@\n+" + "\n+".join(added) + "\n"
    lines = difflib.unified_diff(before.splitlines(), after.splitlines(), before_name, after_name, lineterm="")
    return "".join(f"{line}\n" for line in lines)


def objects_diff(before: Objects, after: Objects) -> str:
    return "".join(
        text_diff(
            dump_yaml(old) if old else "",
            dump_yaml(new) if new else "",
            f"a/{title_of(old)}" if old else "/dev/null",
            f"b/{title_of(new)}" if new else "/dev/null",
        )
        for old, new in _pairs(before, after)
        if old != new
    )


def _pairs(before: Objects, after: Objects) -> Iterator[tuple[JsonObject | None, JsonObject | None]]:
    """A config file's object is renamed with each edit, so one that comes is set against one of its kind that goes."""
    old, new_keys = {key_of(body): body for body in before}, {key_of(body) for body in after}
    for body in after:
        leaving = (key for key in old if key[0] == body["kind"] and key not in new_keys)
        yield old.pop(key_of(body) if key_of(body) in old else next(leaving, key_of(body)), None), body
    yield from ((body, None) for key, body in old.items() if not is_never_deleted(key))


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
