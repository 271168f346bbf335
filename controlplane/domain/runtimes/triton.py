"""NVIDIA Triton. `modelUri` is a model repository, and every model in it is served."""

from dataclasses import replace

from controlplane.domain.flags import FlagStyle
from controlplane.domain.json_types import JsonObject
from controlplane.domain.panels import panel
from controlplane.domain.panels.measures import MICROSECONDS, Gauge, Metric, Rate
from controlplane.domain.runtimes.base import KServeStock, Launch, Port, Recognition, Runtime, Server, Setting
from controlplane.domain.runtimes.samples import SampleRequest, v2_inference

_STYLE = FlagStyle(aliases={"model-store": "model-repository"}, true="--{}=true", false="--{}=false")


def _launch(server: Server) -> Launch:
    if server.model.file:
        server.findings.refuse(("modelUri",), "Triton needs a model repository, not a file; name the folder of models")
    if (server.flags.get("allow-metrics") or "").lower() in ("false", "0", "off"):
        server.refuse_without_metrics(server.flag_path("allow-metrics"))
    args = _STYLE.spell("model-repository", server.model.path) + _STYLE.spell("allow-metrics", server.monitored)
    return Launch(server.http_check("/v2/health/ready"), server.http_check("/v2/health/live"), args)


_SUCCEEDED = Metric("nv_inference_request_success")
_FAILED = Metric("nv_inference_request_failure")

_PANELS = panel.Catalogue(
    (
        panel.requests(Rate(_SUCCEEDED, _FAILED)),
        panel.errors(Rate(_FAILED)),
        # Triton's percentiles are summaries, which cannot be combined across pods.
        panel.latency(panel.mean(Metric("nv_inference_request_duration_us"), _SUCCEEDED, MICROSECONDS)),
        panel.queue(waiting=Gauge(Metric("nv_inference_pending_request_count"))),
        panel.queue_time(panel.mean(Metric("nv_inference_queue_duration_us"), _SUCCEEDED, MICROSECONDS)),
    ),
    model_label="model",
    signs_of_life=(_SUCCEEDED,),
)


def _sample_requests(model: str, config: JsonObject) -> tuple[SampleRequest, ...]:
    inference = v2_inference(model)
    to_adapt = f"Put one of the listed models in the path. {inference.to_adapt}"
    return SampleRequest("List the models", "/v2/repository/index", {}), replace(inference, to_adapt=to_adapt)


RUNTIME = Runtime(
    name="triton",
    aliases=("tritonserver", "nvidia-triton", "triton-inference-server"),
    launch=_launch,
    image="nvcr.io/nvidia/tritonserver:26.07-py3",
    command=("tritonserver",),
    style=_STYLE,
    translate=_STYLE.spell_all,
    user=1000,
    shared_memory=True,
    ports={
        "http": Port(8000, Setting("args", "http-port")),
        "grpc": Port(8001, Setting("args", "grpc-port")),
        "metrics": Port(8002, Setting("args", "metrics-port")),
    },
    queue_metric="nv_inference_pending_request_count",
    panels=_PANELS,
    recognition=Recognition(program="tritonserver", image="tritonserver"),
    kserve=KServeStock("triton", "v2", switches=("allow-metrics",)),
    sample_requests=_sample_requests,
)
