"""Seldon MLServer, which is configured through its environment."""

import re

from controlplane.domain.flags import literal, setting_text
from controlplane.domain.json_types import JsonObject
from controlplane.domain.panels import panel
from controlplane.domain.panels.measures import Gauge, Metric, Rate
from controlplane.domain.runtimes.base import (
    KServeStock,
    Launch,
    Port,
    Recognition,
    Runtime,
    Server,
    Setting,
    variables,
)
from controlplane.domain.runtimes.samples import SampleRequest, in_path, v2_inference

_IMPLEMENTATIONS = {
    "sklearn": "mlserver_sklearn.SKLearnModel",
    "xgboost": "mlserver_xgboost.XGBoostModel",
    "lightgbm": "mlserver_lightgbm.LightGBMModel",
    "catboost": "mlserver_catboost.CatboostModel",
    "mlflow": "mlserver_mlflow.MLflowRuntime",
    "huggingface": "mlserver_huggingface.HuggingFaceRuntime",
}
_MODEL_SETTINGS = ("IMPLEMENTATION", "MAX_BATCH_SIZE", "MAX_BATCH_TIME", "VERSION", "CONTENT_TYPE", "EXTRA")


def _launch(server: Server) -> Launch:
    name = server.env.get("MLSERVER_MODEL_NAME") or server.model_id
    if "/" in name:
        server.findings.refuse(
            ("modelId",), "MLServer puts it in a URL, so it cannot hold a slash; choose a plain name"
        )
    env = variables(
        MLSERVER_MODEL_NAME=server.model_id,
        MLSERVER_MODEL_URI=server.model.path,
        MLSERVER_MODEL_IMPLEMENTATION=_IMPLEMENTATIONS["sklearn"],
        # One process starts faster and needs half the memory. Scale with replicas.
        MLSERVER_PARALLEL_WORKERS="0",
        MLSERVER_METRICS_ENDPOINT=server.metrics_path if server.monitored else "",
    )
    # The server's own readiness is true even with no model loaded.
    ready = server.http_check(f"/v2/models/{in_path(name)}/ready")
    return Launch(ready, server.http_check("/v2/health/live"), [literal(server.model.directory or "")], env)


def _translate(config: JsonObject) -> JsonObject:
    values = {}
    for key, value in sorted(config.items()):
        name = re.sub(r"[-.]|(?<=[a-z])(?=[A-Z])", "_", key.lstrip("-")).upper().removeprefix("MLSERVER_")
        text = setting_text(value)
        prefix = "MLSERVER_MODEL_" if name in _MODEL_SETTINGS else "MLSERVER_"
        values[prefix + name] = _IMPLEMENTATIONS.get(text.lower(), text) if name == "IMPLEMENTATION" else text
    return {"env": variables(**values)}


_INFERENCE = 'path=~".*/(infer|generate)(_stream)?"'
_FAILED = Metric("model_infer_request_failure_total")
# A body that does not parse never reaches the model's own counters.
_MALFORMED = Metric("rest_server_requests_total", f'{_INFERENCE}, status_code="422"', per_model=False)
_IN_PROGRESS = Metric("rest_server_requests_in_progress", 'method="POST"', per_model=False)

_PANELS = panel.Catalogue(
    (
        panel.requests(Rate(Metric("model_infer_request_success_total"), _FAILED, _MALFORMED)),
        panel.errors(Rate(_FAILED, _MALFORMED)),
        # The histogram covers REST only, and all models together.
        panel.latency(
            panel.percentiles(Metric("rest_server_request_duration_seconds", _INFERENCE, per_model=False)),
            fallback=panel.summary_mean(Metric("model_infer_request_duration")),
        ),
        panel.queue(in_progress=Gauge(_IN_PROGRESS, starts_absent=True)),
    ),
    model_label="model",
)


def _sample_requests(model: str, config: JsonObject) -> tuple[SampleRequest, ...]:
    return SampleRequest("Describe the model", f"/v2/models/{in_path(model)}"), v2_inference(model)


RUNTIME = Runtime(
    name="mlserver",
    aliases=("seldon-mlserver",),
    launch=_launch,
    image="seldonio/mlserver:1.7.1",
    command=("mlserver", "start"),
    translate=_translate,
    user=1000,
    ports={
        "http": Port(8080, Setting("env", "MLSERVER_HTTP_PORT")),
        "grpc": Port(8081, Setting("env", "MLSERVER_GRPC_PORT")),
        "metrics": Port(8082, Setting("env", "MLSERVER_METRICS_PORT")),
    },
    metrics_path_setting=Setting("env", "MLSERVER_METRICS_ENDPOINT"),
    metrics_path_movable=True,
    panels=_PANELS,
    recognition=Recognition(program="mlserver", image="mlserver", model_names=("MLSERVER_MODEL_NAME",)),
    kserve=KServeStock("sklearn", "v2", model_name=Setting("env", "MLSERVER_MODEL_NAME")),
    sample_requests=_sample_requests,
)
