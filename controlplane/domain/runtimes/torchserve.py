"""TorchServe. Everything is set in config.properties, whose defaults bind to loopback and export no metrics."""

import re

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
from controlplane.domain.runtimes.samples import SAMPLE_ROW, SampleRequest, in_path

_ANY_ADDRESS = "http://0.0.0.0:"
_METRICS_ON = {"enable_metrics_api": "true", "metrics_mode": "prometheus"}
_VARIABLE = re.compile(r"\$\$([^$]+)\$\$")


def _launch(server: Server) -> Launch:
    model = server.model
    if model.file and not re.fullmatch(r"[A-Za-z0-9][\w.-]*", server.model_id, re.ASCII):
        server.findings.refuse(("modelId",), "TorchServe allows only letters, digits, dots, hyphens and underscores")
    if model.file and re.search("[,=]", model.file):
        server.findings.refuse(("modelUri",), "TorchServe cannot load a file with , or = in its name; rename it")
    properties = {
        "inference_address": f"{_ANY_ADDRESS}{server.ports['http']}",
        # With tokens off, this API has no authentication, so it stays inside the pod.
        "management_address": f"http://127.0.0.1:{_free_port(server, 8081)}",
        "grpc_inference_address": "0.0.0.0",
        "grpc_inference_port": str(server.ports["grpc"]),
        "grpc_management_port": str(_free_port(server, 7071)),
        # A token would also be demanded of the probes.
        "disable_token_authorization": "true",
        "model_store": model.directory or "",
        "load_models": f"{server.model_id}={model.file}" if model.file else "all",
        "enable_metrics_api": "false",
    }
    if server.monitored:
        properties |= _METRICS_ON | {"metrics_address": f"{_ANY_ADDRESS}{server.ports['metrics']}"}
    properties |= {key: _value(value) for key, value in server.config.items()}
    _check(server, properties)
    text = "".join(f"{key}={_escaped(value)}\n" for key, value in sorted(properties.items()))
    args = ["--start", "--foreground", "--no-config-snapshots", "--ts-config", f"{CONFIG_DIRECTORY}/config.properties"]
    return Launch(_ready(server, properties), server.tcp_check(), args, files={"config.properties": text})


def _free_port(server: Server, number: int) -> int:
    while number in server.ports.values():
        number += 1
    return number


def _ready(server: Server, properties: dict[str, str]) -> JsonObject:
    if properties["disable_token_authorization"].lower() != "true":
        return server.tcp_check()
    check = server.http_check("/ping")
    if properties["inference_address"].startswith("https:"):
        check["httpGet"]["scheme"] = "HTTPS"
    return check


def _check(server: Server, properties: dict[str, str]) -> None:
    for key, needed in _METRICS_ON.items():
        if properties.get(key, needed).lower() != needed:
            server.refuse_without_metrics(("runtimeConfig", key))
    for key, value in properties.items():
        path = ("runtimeConfig", key) if key in server.config else ("modelUri",)
        for name in _VARIABLE.findall(value):
            if name not in server.env or key not in server.config:
                message = f"TorchServe would replace $${name}$$ with a variable; remove the $$, or set {name} in env"
                server.findings.refuse(path, message)
    for key in ("inference_address", "metrics_address") if server.monitored else ("inference_address",):
        server.warn_if_loopback(("runtimeConfig", key), properties[key])
    for flag, remedy in (("ts-config", "put its entries in runtimeConfig"), ("stop", "set replicas to 0")):
        if flag in server.flags:
            server.findings.refuse(server.flag_path(flag), f"would undo the generated settings; {remedy}")
    if "TS_CONFIG_FILE" in server.env:
        message = "TS_CONFIG_FILE would replace the generated settings; put its entries in runtimeConfig"
        server.findings.refuse((server.key, "env"), message)


def _value(value: object) -> str:
    return ",".join(map(setting_text, value)) if isinstance(value, list) else setting_text(value)


def _escaped(value: str) -> str:
    """A value in Java's properties format, which is Latin-1 and drops leading spaces."""

    def escape(match: re.Match[str]) -> str:
        units = match[0].encode("utf-16-be").hex(" ", 2).split()
        return {"\\": "\\\\", "\n": "\\n"}.get(match[0]) or "".join(f"\\u{unit}" for unit in units)

    return re.sub(r"^ |\\|[^ -~]", escape, value)


_REQUESTS = Metric("ts_inference_requests_total")
# Such as a call to an unknown model, which is refused before it is counted as a request.
_REFUSED = Metric("Requests4XX", per_model=False)

_PANELS = panel.Catalogue(
    (
        panel.requests(Rate(_REQUESTS, _REFUSED)),
        panel.errors(Rate(_REFUSED, Metric("Requests5XX", per_model=False))),
        panel.latency(panel.mean(Metric("ts_inference_latency_microseconds"), _REQUESTS, MICROSECONDS)),
        panel.queue_time(panel.mean(Metric("ts_queue_latency_microseconds"), _REQUESTS, MICROSECONDS)),
    ),
    model_label="model_name",
    # Outside Prometheus mode, the metrics port answers with an empty page.
    signs_of_life=(Metric("Requests2XX"), Metric("WorkerLoadTime"), _REQUESTS),
)


def _sample_requests(model: str, config: JsonObject) -> tuple[SampleRequest, ...]:
    to_adapt = "The body is whatever the model's handler reads. An archive in a folder goes by its own name."
    prediction = SampleRequest("Predict", f"/predictions/{in_path(model)}", {"data": SAMPLE_ROW}, to_adapt)
    return SampleRequest("Check the server", "/ping"), prediction


RUNTIME = Runtime(
    name="torchserve",
    aliases=("pytorch-serve",),
    launch=_launch,
    image="pytorch/torchserve:0.12.0-cpu",
    gpu_image="pytorch/torchserve:0.12.0-gpu",
    # The image's entry script passes arguments through a shell, and outlives a dead server.
    command=("torchserve",),
    style=FlagStyle(aliases={"ncs": "config-snapshots"}),
    user=1000,
    shared_memory=True,
    ports={
        "http": Port(8080, Setting("runtimeConfig", "inference_address", is_address=True)),
        "grpc": Port(7070, Setting("runtimeConfig", "grpc_inference_port")),
        "metrics": Port(8082, Setting("runtimeConfig", "metrics_address", is_address=True)),
    },
    panels=_PANELS,
    recognition=Recognition(program="torchserve", image="torchserve"),
    kserve=KServeStock("pytorch"),
    sample_requests=_sample_requests,
)
