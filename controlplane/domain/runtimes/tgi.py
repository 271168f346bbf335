"""Hugging Face Text Generation Inference. Its metrics are always on, at the serving port."""

from controlplane.domain.flags import FlagStyle
from controlplane.domain.json_types import JsonObject
from controlplane.domain.panels import panel
from controlplane.domain.panels.measures import Gauge, Metric, Rate
from controlplane.domain.paths import Member
from controlplane.domain.runtimes.base import (
    Launch,
    Port,
    Recognition,
    Runtime,
    Server,
    Setting,
    cache_variables,
    hub_or_path,
)
from controlplane.domain.runtimes.samples import PROMPT, SampleRequest

_STYLE = FlagStyle(aliases={"p": "port"})
# The launcher reads these only where their flag is absent.
_OVERRULED_VARIABLES = {"MODEL_ID": "modelId or modelUri", "PORT": "ports", "NUM_SHARD": "parallelism.tensor"}


def _launch(server: Server) -> Launch:
    model, revision = hub_or_path(server, _STYLE)
    for variable, field in _OVERRULED_VARIABLES.items():
        if variable in server.env:
            message = f"may be overruled by the flag that Modelward passes; use {field} instead"
            server.findings.warn((server.key, "env", Member(variable)), message)
    args = [*_STYLE.spell("model-id", model), *revision, "--hostname=0.0.0.0"]
    return Launch(server.http_check("/health"), server.http_check("/health"), args, cache_variables())


_PANELS = panel.Catalogue(
    (
        panel.requests(Rate(Metric("tgi_request_count"))),
        panel.errors(Rate(Metric("tgi_request_failure"))),
        panel.latency(panel.percentiles(Metric("tgi_request_duration"))),
        panel.queue(
            waiting=Gauge(Metric("tgi_queue_size"), starts_absent=True),
            running=Gauge(Metric("tgi_batch_current_size"), starts_absent=True),
        ),
        panel.tokens(
            generated=Rate(Metric("tgi_request_generated_tokens_sum")),
            prompt=Rate(Metric("tgi_request_input_length_sum")),
        ),
        panel.inter_token(panel.percentiles(Metric("tgi_request_mean_time_per_token_duration"))),
    )
)


def _sample_requests(model: str, config: JsonObject) -> tuple[SampleRequest, ...]:
    return (SampleRequest("Complete a text", "/generate", {"inputs": PROMPT, "parameters": {"max_new_tokens": 16}}),)


RUNTIME = Runtime(
    name="tgi",
    aliases=("text-generation-inference", "huggingface-tgi"),
    launch=_launch,
    # No command: the image's entry script makes the GPU driver's libraries known, then runs the launcher.
    image="ghcr.io/huggingface/text-generation-inference:3.3.7",
    needs_gpu=True,
    style=_STYLE,
    translate=_STYLE.spell_all,
    shared_memory=True,
    llm=True,
    # The image's own port, 80, would need a capability.
    ports={"http": Port(8080, Setting("args", "port"))},
    queue_metric="tgi_queue_size",
    parallelism={"tensor": Setting("args", "num-shard")},
    panels=_PANELS,
    recognition=Recognition(
        program="text-generation-launcher",
        image=r"text-generation-inference|\btgi\b",
        model_names=("model-id", "MODEL_ID"),
        port_variables=("AIP_HTTP_PORT", "PORT"),
        image_port=80,
    ),
    sample_requests=_sample_requests,
    api_key_settings=(Setting("args", "api-key"), Setting("env", "API_KEY")),
)
