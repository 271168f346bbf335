"""The parts of an object that say which it is and which pods are its own. No patch or ignore rule may touch them."""

from controlplane.domain.json_types import JsonObject
from controlplane.domain.paths import Path, covers, value_at
from controlplane.domain.rendering import ROLE_LABEL, SERVICE_LABEL, TRACK_LABEL

POD_TEMPLATE_PATHS: tuple[Path, ...] = (
    ("spec", "template"),
    ("spec", "leaderWorkerTemplate", "leaderTemplate"),
    ("spec", "leaderWorkerTemplate", "workerTemplate"),
)
_METADATA = ("name", "generateName", "namespace", "uid", "resourceVersion", "ownerReferences", "managedFields")

IDENTITY_PATHS: tuple[Path, ...] = (
    ("apiVersion",),
    ("kind",),
    *(("metadata", field) for field in _METADATA),
    ("spec", "selector"),
    ("spec", "scaleTargetRef"),
    ("spec", "namespaceSelector"),
    *(
        (*holder, "metadata", "labels", label)
        for holder in ((), *POD_TEMPLATE_PATHS)
        for label in (SERVICE_LABEL, ROLE_LABEL, TRACK_LABEL)
    ),
)


def touches_identity(path: Path) -> bool:
    return any(covers(path, fixed) or covers(fixed, path) for fixed in IDENTITY_PATHS)


def templates_in(workload: JsonObject) -> list[JsonObject]:
    return list(filter(None, (value_at(workload, path) for path in POD_TEMPLATE_PATHS)))


def front_template(workload: JsonObject) -> JsonObject:
    """That of the pods that take requests: a group's leaders', if they have their own."""
    return next(iter(templates_in(workload)), {})
