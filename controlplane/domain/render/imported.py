"""Completes one role of an imported workload. It gets no defaults: only what monitoring lacks, if that is on."""

import posixpath
from dataclasses import replace

from controlplane.domain.invocation import Invocation, repository_of
from controlplane.domain.json_types import JsonObject
from controlplane.domain.layers.merging import ROLE_KEYS, merge_members
from controlplane.domain.model_sources import Model
from controlplane.domain.paths import Member, Path
from controlplane.domain.render.settling import LayeredService
from controlplane.domain.runtimes.base import CONFIG_DIRECTORY, Server, variables
from controlplane.domain.spec.imported import names_of
from controlplane.domain.targets.imported.role import PROPERTIES_FILE, ImportedRole, MergedConfig
from controlplane.domain.targets.kserve.terms import HTTP_PORT, LLM_PORTS
from controlplane.domain.targets.scaling import autoscaling_defaults

_ENABLED: Path = ("monitoring", "enabled")
TORCHSERVE_HOME = "/home/model-server"
_TORCHSERVE_METRICS = ("enable_metrics_api", "metrics_address", "metrics_mode")
# What the image's own config.properties says.
_TORCHSERVE_STOCK = {
    "inference_address": "http://0.0.0.0:8080",
    "management_address": "http://0.0.0.0:8081",
    "metrics_address": "http://0.0.0.0:8082",
    "number_of_netty_threads": 32,
    "job_queue_size": 1000,
    "model_store": f"{TORCHSERVE_HOME}/model-store",
}


def resolve_imported_role(layered: LayeredService, role: str) -> ImportedRole:
    return _Completion(layered, role).run()


def torchserve_config_path(invocation: Invocation) -> str:
    """The image's entry script names its own file. Left to itself, TorchServe looks in the working directory."""
    usual = f"{TORCHSERVE_HOME}/{PROPERTIES_FILE}" if invocation.words in ((), ("serve",)) else PROPERTIES_FILE
    return invocation.env.get("TS_CONFIG_FILE") or invocation.value("ts-config") or usual


class _Completion:
    def __init__(self, layered: LayeredService, role: str) -> None:
        self.layered, self.runtime, self.report = layered, layered.runtime, layered.report
        self.role, self.key = role, ROLE_KEYS[role]
        self.values: JsonObject = dict(layered.spec.get(self.key, {}))
        self.names = names_of(layered.spec["imported"], role)
        self.monitoring: JsonObject = layered.spec["monitoring"]
        self.config: JsonObject = layered.spec.get("runtimeConfig", {})
        self.invocation = Invocation.of(self.runtime.name, self.values)
        self.on_kserve = layered.spec["target"] == "kserve"
        self.files: dict[str, str] = {}
        self.merged_config: MergedConfig | None = None
        self.volume, self.directory = self._free_mount()

    def run(self) -> ImportedRole:
        before = dict(self.values)
        port = self._metrics_port()
        switches_on = self.monitoring["enabled"] and not self.names.get("exportsMetrics")
        if self.runtime.name == "torchserve":
            self._configure_torchserve(port, switches_on=switches_on)
        elif switches_on:
            self._switch_metrics_on(port)
        if switches_on and self.values != before:
            # The pods restart anyway.
            self._declare(port)
        self._check_model_id()
        if scaling := self.values.get("autoscaling"):
            self.values["autoscaling"] = autoscaling_defaults(scaling) | scaling
        name = next((each.get("name") for each in self.values.get("ports", ()) if each["containerPort"] == port), None)
        return ImportedRole(
            role=self.role,
            key=self.key,
            values=self.values,
            files=self.files,
            metrics_port=name or "",
            names=self.names,
            metrics_number=port,
            on_kserve=self.on_kserve,
            config_volume=self.volume,
            merged_config=self.merged_config,
        )

    def _check_model_id(self) -> None:
        served, said = self.invocation.model_id(), self.layered.spec["modelId"]
        if served and said not in (served, self.report.document.name) and not self.on_kserve:
            message = f"only describes an imported server, whose own args or env say {served}; change both"
            self.report.warn(("modelId",), message)

    def _metrics_port(self) -> int:
        ports = self.values.get("ports", [])
        numbers = {each.get("name"): each["containerPort"] for each in ports}
        wanted = self.monitoring.get("port")
        if isinstance(wanted, str) and wanted not in numbers and self.monitoring["enabled"]:
            self.report.refuse(("monitoring", "port"), f"no port is named {wanted}; add it to ports, or give a number")
        if wanted and isinstance(number := numbers.get(wanted, wanted), int):
            return number
        if self.runtime.is_custom:
            return int(numbers.get("metrics") or (ports[0]["containerPort"] if ports else 8080))
        name = "metrics" if "metrics" in self.runtime.ports else "http"
        usual = self.invocation.usual_port(name)
        if self.on_kserve and name == "http":
            is_llm_service = self.role != "server" or self.names.get("kind") == "LLMInferenceService"
            usual = LLM_PORTS.get(self.role, usual) if is_llm_service else HTTP_PORT
        return self.invocation.port(name) or int(numbers.get("metrics", usual) if name == "metrics" else usual)

    def _switch_metrics_on(self, port: int) -> None:
        runtime, invocation, path = self.runtime, self.invocation, self.monitoring["path"]
        if runtime.metrics_flag and not invocation.has(runtime.metrics_flag):
            is_tensorflow = runtime.name == "tensorflow-serving"
            self._add_args(self._tensorflow_args(port) if is_tensorflow else [f"--{runtime.metrics_flag}"])
        elif setting := runtime.metrics_path_setting:
            if invocation.env.get(setting.name, runtime.metrics_path) != path:
                self._add("env", variables(**{setting.name: path}))
        elif invocation.has("disable-log-stats"):
            self._server(port).refuse_without_metrics((self.key, "args", Member("--disable-log-stats")))
        elif (invocation.value("allow-metrics") or "").lower() in ("false", "0", "off"):
            self._server(port).refuse_without_metrics((self.key, "args", Member("--allow-metrics")))

    def _tensorflow_args(self, port: int) -> list[str]:
        self._mount({"monitoring.config": self.runtime.launch(self._server(port)).files["monitoring.config"]})
        args = [f"--monitoring_config_file={self.directory}/monitoring.config"]
        # The image's entry script and KServe's runtime open the REST port. The program alone does not.
        runs_program = posixpath.basename(next(iter(self.values.get("command", ())), "")) == "tensorflow_model_server"
        if runs_program and not self.invocation.has("rest_api_port"):
            args.insert(0, f"--rest_api_port={port}")
        elif self.invocation.port("http") == 0:
            message = "closes the port that serves the metrics; give it a number such as 8501"
            self.report.refuse((self.key, "args", Member("--rest-api-port")), message)
        return args

    def _configure_torchserve(self, port: int, *, switches_on: bool) -> None:
        if not switches_on and not self.config:
            return
        if self.on_kserve:
            message = (
                "KServe's TorchServe reads the config.properties that is stored with the model; set "
                "metrics_mode=prometheus there and imported.exportsMetrics here, or remove imported"
            )
            self.report.refuse(_ENABLED if switches_on else ("runtimeConfig",), message)
            return
        if self.invocation.env.get("TS_CONFIG_FILE", "") is None:
            message = "must be a plain value, so that the file which it names can be added to"
            self.report.refuse((self.key, "env", Member("TS_CONFIG_FILE")), message)
        own = torchserve_config_path(self.invocation)
        is_stock = self._is_stock_file(posixpath.join(TORCHSERVE_HOME, own))
        stock = {key: value for key, value in _TORCHSERVE_STOCK.items() if key != "metrics_address" or not switches_on}
        config = (stock if is_stock else {}) | self.config
        wanted = (*config, *(_TORCHSERVE_METRICS if switches_on else ()))
        lines = self.runtime.launch(replace(self._server(port), config=config)).files[PROPERTIES_FILE].splitlines()
        self._mount({PROPERTIES_FILE: "".join(f"{line}\n" for line in lines if line.partition("=")[0] in wanted)})
        directory = self.directory
        if not is_stock:
            directory += "-merged"
            self.merged_config = MergedConfig(own, self.directory, directory)
            self._add("volumes", [{"name": f"{self.volume}-merged", "emptyDir": {}}])
            self._add("volumeMounts", [{"name": f"{self.volume}-merged", "mountPath": directory}])
        # It beats --ts-config, and needs no change to the command.
        self._add("env", variables(TS_CONFIG_FILE=f"{directory}/{PROPERTIES_FILE}"))

    def _is_stock_file(self, path: str) -> bool:
        mounts = (mount["mountPath"].rstrip("/") for mount in self.values.get("volumeMounts", ()))
        return (
            repository_of(self.values.get("image", "")).removeprefix("docker.io/") == "pytorch/torchserve"
            and path == f"{TORCHSERVE_HOME}/{PROPERTIES_FILE}"
            and not any(f"{path}/".startswith(f"{mount}/") for mount in mounts)
        )

    def _server(self, port: int) -> Server:
        """As the runtime needs to know it in order to write its files."""
        return Server(
            role=self.role,
            key=self.key,
            model_id="model",
            model=Model("/"),
            monitored=self.monitoring["enabled"],
            metrics_path=self.monitoring["path"],
            ports={name: each.number for name, each in self.runtime.ports.items()} | {"metrics": port},
            gpus=0,
            config={},
            flags={},
            env={name: value for name, value in self.invocation.env.items() if name != "TS_CONFIG_FILE"},
            findings=self.report,
        )

    def _add_args(self, args: list[str]) -> None:
        if self.invocation.is_script:
            message = (
                f"needs the flag --{self.runtime.metrics_flag}, which cannot be added to a script; "
                "add it there, or start the server with command and args"
            )
            self.report.refuse(_ENABLED, message)
        elif not (self.invocation.words or self.on_kserve):
            self.report.warn(_ENABLED, "adds the first args, which go to the image's entry point in place of its CMD")
        self.values["args"] = [*self.values.get("args", ()), *args]

    def _add(self, field: str, members: list[JsonObject]) -> None:
        self.values[field] = merge_members(field, self.values.get(field, ()), members)

    def _mount(self, files: dict[str, str]) -> None:
        self.files |= files
        self._add("volumeMounts", [{"name": self.volume, "mountPath": self.directory, "readOnly": True}])

    def _free_mount(self) -> tuple[str, str]:
        """A workload that Modelward once exported has the usual volume already."""
        taken = {mount[key] for mount in self.values.get("volumeMounts", ()) for key in ("name", "mountPath")}
        suffixes = ("", *(f"-{number}" for number in range(2, len(taken) + 3)))
        options = ((f"modelward-config{suffix}", CONFIG_DIRECTORY + suffix) for suffix in suffixes)
        return next(option for option in options if taken.isdisjoint(option))

    def _declare(self, port: int) -> None:
        """KServe would take a first port for the one that serves."""
        ports = self.values.get("ports", [])
        if self.on_kserve or any(each["containerPort"] == port for each in ports):
            return
        name = {} if any(each.get("name") == "metrics" for each in ports) else {"name": "metrics"}
        self.values["ports"] = [*ports, {**name, "containerPort": port, "protocol": "TCP"}]
