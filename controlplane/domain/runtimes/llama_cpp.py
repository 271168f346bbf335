"""The llama.cpp server, which serves one GGUF file."""

from controlplane.domain.flags import FlagStyle
from controlplane.domain.panels import panel
from controlplane.domain.panels.measures import Gauge, Metric, Rate
from controlplane.domain.runtimes.base import (
    CACHE_DIRECTORY,
    KServeStock,
    Launch,
    Port,
    Recognition,
    Runtime,
    Server,
    Setting,
    cache_variables,
)
from controlplane.domain.runtimes.samples import completion

_STYLE = FlagStyle(
    aliases={
        "m": "model",
        "a": "alias",
        "c": "ctx-size",
        "t": "threads",
        "b": "batch-size",
        "np": "parallel",
        "hff": "hf-file",
        **dict.fromkeys(("hf", "hfr"), "hf-repo"),
        **dict.fromkeys(("ngl", "gpu-layers"), "n-gpu-layers"),
    },
    joined=False,
)


def _launch(server: Server) -> Launch:
    args = [*_model_args(server), *_STYLE.spell("alias", server.model_id), "--host", "0.0.0.0"]
    args += _STYLE.spell("metrics", server.monitored)
    if server.gpus:
        args += ["--n-gpu-layers", "999"]
    if server.monitored and ({"api-key", "api-key-file"} & server.flags.keys() or "LLAMA_API_KEY" in server.env):
        message = "with an API key, llama.cpp also demands it for /metrics, so the charts will stay empty"
        server.findings.warn(server.flag_path("api-key"), message)
    # /health fails while the model loads, but the port is open.
    return Launch(server.http_check("/health"), server.tcp_check(), args, cache_variables(LLAMA_CACHE=CACHE_DIRECTORY))


def _model_args(server: Server) -> list[str]:
    model = server.model
    if {"model", "hf-repo"} & server.flags.keys():
        return []
    if model.repository:
        repository = ":".join(filter(None, [model.repository, model.revision]))
        return _STYLE.spell("hf-repo", repository) + (_STYLE.spell("hf-file", model.file) if model.file else [])
    if not model.file:
        message = (
            "llama.cpp loads one file, and will not start if this is a folder; end it with the .gguf file's name, "
            f"or set runtimeConfig.model to {model.path}/FILE"
        )
        server.findings.warn(("modelUri",), message)
    return _STYLE.spell("model", model.path)


_GENERATED = Metric("llamacpp:tokens_predicted_total")

# The server counts no requests and no errors, and times no request.
_PANELS = panel.Catalogue(
    (
        panel.tokens(generated=Rate(_GENERATED), prompt=Rate(Metric("llamacpp:prompt_tokens_total"))),
        panel.inter_token(panel.mean(Metric("llamacpp:tokens_predicted_seconds_total"), _GENERATED)),
        panel.queue(
            waiting=Gauge(Metric("llamacpp:requests_deferred")), running=Gauge(Metric("llamacpp:requests_processing"))
        ),
    ),
    signs_of_life=(_GENERATED,),
)

RUNTIME = Runtime(
    name="llama.cpp",
    aliases=("llama-server",),
    launch=_launch,
    # No command: the image's entry point is the server itself.
    image="ghcr.io/ggml-org/llama.cpp:server-b8840",
    gpu_image="ghcr.io/ggml-org/llama.cpp:server-cuda-b8840",
    style=_STYLE,
    translate=_STYLE.spell_all,
    user=1000,
    llm=True,
    ports={"http": Port(8080, Setting("args", "port"))},
    metrics_flag="metrics",
    queue_metric="llamacpp:requests_deferred",
    panels=_PANELS,
    recognition=Recognition(
        program="llama-server",
        image=r"llama[.-]cpp",
        model_names=("alias", "hf-repo"),
        port_variables=("LLAMA_ARG_PORT",),
    ),
    kserve=KServeStock(model_name=Setting("args", "alias")),
    sample_requests=completion,
    api_key_settings=(Setting("args", "api-key"), Setting("args", "api-key-file"), Setting("env", "LLAMA_API_KEY")),
)
