"""A server that a serving runtime starts. Modelward adds only what the user wrote, and what switches metrics on."""

import json
from dataclasses import replace

from controlplane.domain.json_types import JsonObject, present
from controlplane.domain.model_sources import MODEL_DIRECTORY
from controlplane.domain.runtimes.base import CONFIG_DIRECTORY, Setting, variables
from controlplane.domain.targets.resolved import PROBES, ResolvedRole, ResolvedService

_ALWAYS_KEPT = ("replicas", "autoscaling", "resources", "parallelism", "strategy")
_WRAPPED_TORCHSERVE = {
    # The wrapper takes 8080 and 8081.
    "inference_address": "http://127.0.0.1:8085",
    "management_address": "http://127.0.0.1:8086",
    "model_store": f"{MODEL_DIRECTORY}/model-store",
}


def model_fields(service: ResolvedService) -> JsonObject:
    """What chooses the serving runtime."""
    settings, stock = service.spec["kserve"], service.runtime.kserve
    name = settings.get("servingRuntime")
    return present(
        {
            "modelFormat": {"name": settings.get("modelFormat", stock.model_format)},
            "runtime": name,
            "protocolVersion": None if name else stock.protocol,
        }
    )


def hosted_role(service: ResolvedService, role: ResolvedRole, written: JsonObject) -> ResolvedRole:
    """The role without the defaults that would overrule the serving runtime."""
    named = {"http", role.metrics_port, *(port.get("name") for port in written.get("ports", ()))}
    ports = [
        port for port in role.values["ports"] if port["name"] in named or port["name"] not in service.runtime.ports
    ]
    settings = _settings_to_pass(service, [port["name"] for port in ports])
    style = service.runtime.style
    flags = {style.name_of(each.name) for each in settings if each.where == "args"}
    flags |= {flag.name for flag in style.parse(written.get("args", ()))}
    has_file_flags = service.runtime.name != "torchserve"
    args = [
        word
        for flag in style.parse(role.values.get("args", ()))
        if flag.name in flags or (has_file_flags and (flag.value or "").startswith(f"{CONFIG_DIRECTORY}/"))
        for word in flag.words
    ]
    names = {each.name for each in settings if each.where == "env"} | {each["name"] for each in written.get("env", ())}
    env = [variable for variable in role.values.get("env", ()) if variable["name"] in names]
    files = dict(role.files)
    if service.runtime.name == "torchserve":
        files, pointers = _torchserve_files(service, files["config.properties"])
        env += pointers
    # The serving runtime's probes would ask for the model under the service's name.
    probes = PROBES if service.runtime.kserve.model_name in settings and not service.runtime.llm else ()
    kept = {name: value for name, value in role.values.items() if name in (*written, *probes, *_ALWAYS_KEPT)}
    # A default beside the user's own value would overrule the serving runtime too.
    kept |= {name: written[name] for name in ("securityContext", "podSecurityContext") if name in written}
    return replace(role, values=present(kept | {"ports": ports, "args": args, "env": env}), files=files)


def has_wrapper(service: ResolvedService) -> bool:
    """KServe's own TorchServe image puts a translating server in front."""
    name = service.spec["kserve"].get("servingRuntime", "kserve-torchserve")
    return service.runtime.name == "torchserve" and name.startswith("kserve-")


def _settings_to_pass(service: ResolvedService, ports: list[str]) -> list[Setting]:
    runtime, stock = service.runtime, service.runtime.kserve
    flags = [*stock.switches, *([runtime.metrics_flag] if runtime.metrics_flag else [])]
    is_renamed = service.spec["modelId"] != service.name
    settings = [
        *(Setting("args", flag) for flag in flags),
        *(runtime.ports[name].setting for name in ports if name in runtime.ports),
        *runtime.parallelism.values(),
        runtime.metrics_path_setting,
        stock.model_name if is_renamed else None,
    ]
    return [setting for setting in settings if setting]


def _torchserve_files(service: ResolvedService, text: str) -> tuple[dict[str, str], list[JsonObject]]:
    """Only its config file can switch TorchServe's metrics on, so Modelward's takes the place of the runtime's."""
    env = variables(TS_CONFIG_FILE=f"{CONFIG_DIRECTORY}/config.properties")
    if not has_wrapper(service):
        return {"config.properties": text}, env
    own = service.spec.get("runtimeConfig", {})
    properties = dict(line.split("=", 1) for line in text.splitlines())
    properties |= {key: value for key, value in _WRAPPED_TORCHSERVE.items() if key not in own}
    if service.model.file and "model_store" not in own:
        properties["model_store"] = MODEL_DIRECTORY
    # The wrapper learns the models' names from a snapshot. TorchServe would refuse one that holds nothing more.
    names = {"model_snapshot": json.dumps({"models": {service.spec["modelId"]: {}}})}
    files = {"config.properties": properties, "wrapper.properties": names | properties}
    texts = {name: "".join(f"{key}={value}\n" for key, value in each.items()) for name, each in files.items()}
    return texts, env + variables(CONFIG_PATH=f"{CONFIG_DIRECTORY}/wrapper.properties")
