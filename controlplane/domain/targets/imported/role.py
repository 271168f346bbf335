"""A resolved role of an imported workload."""

from dataclasses import dataclass

from controlplane.domain.json_types import JsonObject
from controlplane.domain.paths import Path
from controlplane.domain.targets.resolved import SERVER_CONTAINER, ResolvedRole

PROPERTIES_FILE = "config.properties"


@dataclass(frozen=True)
class MergedConfig:
    """TorchServe reads one file, and only a pod can see its own. So an init container appends to a copy of that."""

    own_file: str
    additions_directory: str
    directory: str


@dataclass(frozen=True)
class ImportedRole(ResolvedRole):
    """`metrics_port` is empty where that port has no name."""

    names: JsonObject  # its part of `spec.imported`
    metrics_number: int
    on_kserve: bool
    config_volume: str = ""  # for `files`
    merged_config: MergedConfig | None = None

    @property
    def kind(self) -> str:
        custom = "InferenceService" if self.role == "server" else "LLMInferenceService"
        return str(self.names.get("kind", custom if self.on_kserve else "Deployment"))

    @property
    def names_path(self) -> Path:
        return ("imported",) if self.role == "server" else ("imported", self.role)

    @property
    def container(self) -> str:
        return str(self.names.get("container", SERVER_CONTAINER))

    @property
    def selector(self) -> dict[str, str]:
        return dict(self.names.get("selector", {}))
