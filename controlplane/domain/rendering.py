"""What goes into a rendering besides the document, and what comes out. All of it is stored with a revision."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from controlplane.domain.errors import Problem
from controlplane.domain.json_types import JsonObject

SERVICE_LABEL = "modelward.dev/service"
ROLE_LABEL = "modelward.dev/role"
TRACK_LABEL = "modelward.dev/track"


@dataclass(frozen=True)
class Place:
    """Facts about the cluster and namespace that a service is rendered for. The defaults are the offline ones."""

    cluster: str | None = None
    environment: str | None = None
    namespace: str | None = None
    scrape: Literal["annotations", "podmonitor"] = "annotations"
    monitor_labels: Mapping[str, str] = field(default_factory=dict)
    # The generation at which the service was last restarted here, or 0. Each rendering hands it on to the next.
    last_restart: int = 0

    def matches(self, override: JsonObject) -> bool:
        return override.get("environment") in (None, self.environment) and override.get("cluster") in (
            None,
            self.cluster,
        )


@dataclass(frozen=True)
class PresetLayer:
    """One version of a preset. `version` is None for one that is not stored."""

    name: str
    spec: JsonObject
    version: int | None = None


@dataclass(frozen=True)
class Workload:
    """One rendered object that causes pods. Code finds pods and the server through this, never by convention."""

    role: str  # server, prefill or decode
    kind: str
    name: str
    selector: Mapping[str, str]
    container: str
    autoscaled: bool


@dataclass(frozen=True)
class EffectiveValue:
    """One leaf of the effective spec, such as `deployment.env[DEBUG].value`, and the layer that set it."""

    path: str
    value: object
    layer: str  # defaults, preset, document, override or patch


@dataclass(frozen=True)
class Rendered:
    runtime: str
    defaults_version: int
    effective_spec: JsonObject
    values: tuple[EffectiveValue, ...]
    objects: tuple[JsonObject, ...]  # in the order in which to apply them
    workloads: tuple[Workload, ...]
    warnings: tuple[Problem, ...]
