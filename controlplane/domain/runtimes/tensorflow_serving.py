"""TensorFlow Serving. It exports metrics only when given a file, so each service gets its own."""

import posixpath
import re
from typing import Any

from controlplane.domain.flags import FlagStyle, setting_text
from controlplane.domain.json_types import JsonObject
from controlplane.domain.panels import panel
from controlplane.domain.panels.measures import MICROSECONDS, Metric, Rate
from controlplane.domain.runtimes.base import (
    CONFIG_DIRECTORY,
    KServeStock,
    Launch,
    Port,
    Recognition,
    Runtime,
    Server,
    Setting,
)
from controlplane.domain.runtimes.samples import SampleRequest, in_path, v1_prediction

_STYLE = FlagStyle(underscores=True, true="--{}=true", false="--{}=false")
_FILE_SETTINGS = ("models", "batching")
_BATCHING_NUMBERS = (
    "max_batch_size",
    "batch_timeout_micros",
    "max_enqueued_batches",
    "num_batch_threads",
)


def _launch(server: Server) -> Launch:
    files = {}
    if "models" in server.config:
        models = _checked_models(server)
        files["model_config_file"] = _models_file(server, models)
        args, probed = [], str(models[0]["name"]) if models else ""
    else:
        args = _STYLE.spell("model_name", server.model_id) + _STYLE.spell("model_base_path", server.model.path)
        probed = server.flags.get("model-name") or server.model_id
    if server.config.get("batching", False) is not False:
        args += _STYLE.spell("enable_batching", True)
        files["batching_parameters_file"] = _batching_file(server)
    if server.monitored:
        files["monitoring_config_file"] = (
            f"prometheus_config {{\n  enable: true\n  path: {_quoted(server.metrics_path)}\n}}\n"
        )
        if "monitoring-config-file" in server.flags:
            message = f"replaces the generated file; yours must serve metrics at {server.metrics_path}"
            server.findings.warn(server.flag_path("monitoring-config-file"), message)
    used = {flag: text for flag, text in files.items() if text and flag.replace("_", "-") not in server.flags}
    names = {flag: f"{flag.partition('_')[0]}.config" for flag in used}
    args += [f"--{flag}={CONFIG_DIRECTORY}/{name}" for flag, name in names.items()]
    # With the user's own list of models, no name is known to ask about.
    known = "model-config-file" not in server.flags
    ready = server.http_check(f"/v1/models/{in_path(probed)}") if known else server.tcp_check()
    return Launch(ready, server.tcp_check(), args, files={names[flag]: text for flag, text in used.items()})


def _checked_models(server: Server) -> list[JsonObject]:
    def is_valid(model: Any) -> bool:
        return (
            isinstance(model, dict)
            and "name" in model
            and model.keys() <= {"name", "path", "versions"}
            and isinstance(model.get("versions", []), list)
            and all(_is_count(version) for version in model.get("versions", []))
        )

    listed = server.config["models"]
    models = [each if isinstance(each, dict) else {"name": each} for each in listed] if isinstance(listed, list) else []
    if models and all(map(is_valid, models)) and len({str(model["name"]) for model in models}) == len(models):
        return models
    message = "must list models with different names, such as [{name: resnet, path: resnet, versions: [1, 2]}]"
    server.findings.refuse(("runtimeConfig", "models"), message)
    return []


def _models_file(server: Server, models: list[JsonObject]) -> str:
    lines = ["model_config_list {"]
    for model in models:
        path = posixpath.join(server.model.path, setting_text(model.get("path", model["name"])))
        lines += ["  config {", f"    name: {_quoted(setting_text(model['name']))}", f"    base_path: {_quoted(path)}"]
        lines.append('    model_platform: "tensorflow"')
        if versions := " ".join(f"versions: {version}" for version in model.get("versions", [])):
            lines.append(f"    model_version_policy {{ specific {{ {versions} }} }}")
        lines.append("  }")
    return "\n".join([*lines, "}", ""])


def _batching_file(server: Server) -> str:
    settings = server.config["batching"]
    if not isinstance(settings, dict | bool):
        server.findings.refuse(("runtimeConfig", "batching"), "must be true, or settings such as {max_batch_size: 32}")
    lines = []
    for name, value in sorted(settings.items()) if isinstance(settings, dict) else ():
        if name in _BATCHING_NUMBERS and _is_count(value):
            lines.append(f"{name} {{ value: {value} }}\n")
        elif name == "allowed_batch_sizes" and isinstance(value, list) and all(map(_is_count, value)):
            lines += [f"{name}: {size}\n" for size in value]
        elif name == "pad_variable_length_inputs" and setting_text(value) in ("true", "false"):
            lines.append(f"{name}: {setting_text(value)}\n")
        else:
            server.findings.refuse(
                ("runtimeConfig", "batching", name),
                f"is not a valid batching setting; give whole numbers for {', '.join(_BATCHING_NUMBERS)}, "
                "a list for allowed_batch_sizes, or true for pad_variable_length_inputs",
            )
    _check_batch_sizes(server, settings if isinstance(settings, dict) else {})
    return "".join(lines)


def _check_batch_sizes(server: Server, settings: JsonObject) -> None:
    sizes = settings.get("allowed_batch_sizes")
    if sizes and isinstance(sizes, list) and all(map(_is_count, sizes)):
        numbers = list(map(int, sizes))
        if numbers != sorted(set(numbers)) or str(numbers[-1]) != str(settings.get("max_batch_size")):
            path = ("runtimeConfig", "batching", "allowed_batch_sizes")
            server.findings.refuse(path, "must rise, and end with max_batch_size; set both to match")


def _is_count(value: object) -> bool:
    return re.fullmatch(r"0|[1-9][0-9]{0,17}", setting_text(value)) is not None


def _quoted(text: str) -> str:
    """A string in protobuf's text format."""
    escaped = (chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:03o}" for byte in text.encode())
    return f'"{"".join(escaped)}"'


# Probes are counted like any request, and only the histogram of successes says which API was called.
_INFERENCE = 'API=~"(?i)predict|classify|regress|multi_?inference"'
_FAILED = Metric(":tensorflow:serving:request_count", 'status!="OK"')
_BATCH_WAIT = Metric(":tensorflow:serving:batching_session:queuing_latency", per_model=False)

_PANELS = panel.Catalogue(
    (
        panel.requests(Rate(Metric(":tensorflow:serving:request_latency_count", _INFERENCE), _FAILED)),
        panel.errors(Rate(_FAILED)),
        panel.latency(panel.percentiles(Metric(":tensorflow:serving:request_latency", _INFERENCE), MICROSECONDS)),
        panel.queue_time(panel.percentiles(_BATCH_WAIT, MICROSECONDS), optional=True),
    ),
    model_label="model_name",
)


def _sample_requests(model: str, config: JsonObject) -> tuple[SampleRequest, ...]:
    first = (config.get("models") or [model])[0]
    name = setting_text(first["name"] if isinstance(first, dict) else first)
    return SampleRequest("Describe the model's inputs", f"/v1/models/{in_path(name)}/metadata"), v1_prediction(name)


RUNTIME = Runtime(
    name="tensorflow-serving",
    aliases=("tf-serving", "tensorflow"),
    launch=_launch,
    image="tensorflow/serving:2.20.0",
    gpu_image="tensorflow/serving:2.20.0-gpu",
    # The image's entry script would not pass SIGTERM on.
    command=("/usr/bin/tensorflow_model_server",),
    style=_STYLE,
    translate=lambda config: _STYLE.spell_all({key: config[key] for key in config if key not in _FILE_SETTINGS}),
    user=1000,
    ports={"http": Port(8501, Setting("args", "rest_api_port")), "grpc": Port(8500, Setting("args", "port"))},
    metrics_path="/monitoring/prometheus/metrics",
    metrics_path_movable=True,
    metrics_flag="monitoring_config_file",
    panels=_PANELS,
    recognition=Recognition(
        program=r"tensorflow_model_server|tf_serving_entrypoint\.sh",
        image=r"tensorflow[-/_]serving|\btf-?serving\b",
        model_names=("model_name", "MODEL_NAME"),
    ),
    kserve=KServeStock("tensorflow", model_name=Setting("args", "model_name"), switches=("enable_batching",)),
    sample_requests=_sample_requests,
)
