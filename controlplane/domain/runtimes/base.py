"""What a runtime declares, what it is told about one role, and what it answers."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, Protocol

from controlplane.domain.flags import FlagStyle, literal
from controlplane.domain.json_types import JsonObject
from controlplane.domain.model_sources import Model
from controlplane.domain.panels.panel import Catalogue
from controlplane.domain.paths import Member, Path
from controlplane.domain.runtimes.samples import SampleRequest

CONFIG_DIRECTORY = "/etc/modelward"
CACHE_DIRECTORY = "/cache"


class Findings(Protocol):
    """Collects messages about paths of the effective spec, and places each where the value was written."""

    def refuse(self, path: Path, message: str) -> None: ...

    def warn(self, path: Path, message: str) -> None: ...


@dataclass(frozen=True)
class Setting:
    """The flag, variable or `runtimeConfig` entry through which the program learns something that has a typed field."""

    where: Literal["args", "env", "runtimeConfig"]
    name: str
    is_address: bool = False  # a whole address that ends in the port


@dataclass(frozen=True)
class Port:
    number: int
    setting: Setting


@dataclass(frozen=True)
class Server:
    """One role, as the user's layers describe it."""

    role: str  # server, prefill or decode
    key: str  # the role's field in the spec
    model_id: str
    model: Model
    monitored: bool
    metrics_path: str
    ports: Mapping[str, int]
    gpus: int
    config: JsonObject
    flags: Mapping[str, str | None]  # the user's own, by normalised name
    env: Mapping[str, str | None]  # the user's own
    findings: Findings

    def flag_path(self, name: str) -> Path:
        return (self.key, "args", Member(f"--{name}"))

    def refuse_without_metrics(self, path: Path) -> None:
        if self.monitored:
            message = "switches off the metrics that monitoring needs; remove it, or set monitoring.enabled to false"
            self.findings.refuse(path, message)

    def warn_if_loopback(self, path: Path, address: str | None) -> None:
        if re.match(r"(\w+://)?(127\.|localhost\b|\[?::1\b)", address or ""):
            self.findings.warn(
                path, "listens inside the pod only, where no probe, client or scrape arrives; use 0.0.0.0"
            )

    def http_check(self, path: str) -> JsonObject:
        return {"httpGet": {"path": path, "port": self.ports["http"]}}

    def tcp_check(self) -> JsonObject:
        return {"tcpSocket": {"port": self.ports["http"]}}


@dataclass(frozen=True)
class Launch:
    """A runtime's defaults for one role. Its ports and parallelism are added through their settings."""

    ready: JsonObject
    alive: JsonObject
    args: list[str] = field(default_factory=list)
    env: list[JsonObject] = field(default_factory=list)
    files: Mapping[str, str] = field(default_factory=dict)  # mounted in CONFIG_DIRECTORY


@dataclass(frozen=True)
class Recognition:
    """How convert and import know the server in someone else's manifest, and read its settings there."""

    program: str  # a pattern for the whole name of its program or Python module
    image: str  # a pattern for part of its images' names, since people copy them under names of their own
    model_names: tuple[str, ...] = ()  # the flags and VARIABLES that name the model, the most telling first
    port_variables: tuple[str, ...] = ()  # read where no flag gives the port
    image_port: int | None = None  # the image's own, where Modelward's differs


@dataclass(frozen=True)
class KServeStock:
    """How KServe's own serving runtimes know the server."""

    model_format: str | None = None
    protocol: str | None = None  # without which KServe would choose another server for the format
    model_name: Setting | None = None
    switches: tuple[str, ...] = ()  # generated flags that the serving runtime will not have


@dataclass(frozen=True)
class Runtime:
    name: str
    launch: Callable[[Server], Launch]
    aliases: tuple[str, ...] = ()
    recognition: Recognition | None = None
    kserve: KServeStock = KServeStock()
    image: str | None = None
    gpu_image: str | None = None  # when NVIDIA GPUs need another
    needs_gpu: bool = False
    command: tuple[str, ...] = ()
    style: FlagStyle = field(default_factory=FlagStyle)
    # Turns one layer's runtimeConfig into a role's args or env. Without it, `launch` reads the merged settings.
    translate: Callable[[JsonObject], JsonObject] | None = None
    user: int | None = None  # None keeps the image's own
    shared_memory: bool = False
    llm: bool = False  # downloads from Hugging Face by itself, into CACHE_DIRECTORY, and loads slowly
    ports: Mapping[str, Port] = field(default_factory=dict)  # metrics are on `metrics`, or else on `http`
    metrics_path: str = "/metrics"
    metrics_path_setting: Setting | None = None
    metrics_path_movable: bool = False
    metrics_flag: str | None = None  # without which there are no metrics
    queue_metric: str | None = None
    queue_repeats_by: str = ""  # labels under which one queue is reported several times
    panels: Catalogue | None = None  # None: the document names its own metrics
    parallelism: Mapping[str, Setting] = field(default_factory=dict)
    # The flags that join the pods of a replica that spans nodes, for the leader (True) or a worker.
    group_args: Callable[[bool], list[str]] | None = None
    # Given the name that the model is served under, and runtimeConfig. One that suits every model comes first.
    sample_requests: Callable[[str, JsonObject], tuple[SampleRequest, ...]] = lambda model, config: ()
    api_key_settings: tuple[Setting, ...] = ()  # with any of these, a request needs a bearer token

    @property
    def is_custom(self) -> bool:
        return self.image is None


def variables(**values: str) -> list[JsonObject]:
    return [{"name": name, "value": literal(value)} for name, value in values.items()]


def cache_variables(**more: str) -> list[JsonObject]:
    """Points an LLM server's downloads and compiled kernels at the one directory that any user can write to."""
    return variables(HOME=CACHE_DIRECTORY, HF_HOME=f"{CACHE_DIRECTORY}/huggingface", **more)


def hub_or_path(server: Server, style: FlagStyle) -> tuple[str, list[str]]:
    """The model as engines built on the Hugging Face libraries take it, and the flag for its revision."""
    model = server.model
    if model.repository and model.file:
        server.findings.refuse(("modelUri",), "this runtime loads a whole repository; write hf://OWNER/MODEL")
    return model.repository or model.path, style.spell("revision", model.revision) if model.revision else []
