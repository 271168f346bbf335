"""vLLM, alone or as the prefill and decode roles that llm-d wires together."""

from controlplane.domain.flags import FlagStyle, literal
from controlplane.domain.json_types import JsonObject
from controlplane.domain.panels import panel
from controlplane.domain.panels.measures import Gauge, Metric, Overlap, Quotient, Rate
from controlplane.domain.runtimes.base import (
    KServeStock,
    Launch,
    Port,
    Recognition,
    Runtime,
    Server,
    Setting,
    cache_variables,
    hub_or_path,
    variables,
)
from controlplane.domain.runtimes.samples import completion

DECODE_PORT = 8200
SIDE_CHANNEL = Port(5600, Setting("env", "VLLM_NIXL_SIDE_CHANNEL_PORT"))

_STYLE = FlagStyle(
    aliases={
        "tp": "tensor-parallel-size",
        "pp": "pipeline-parallel-size",
        "dp": "data-parallel-size",
        "dpl": "data-parallel-size-local",
        "n": "nnodes",
        "q": "quantization",
    },
    positional="model",
    false="--no-{}",
    lists_follow=True,
)


def _launch(server: Server) -> Launch:
    if "disable-log-stats" in server.flags:
        server.refuse_without_metrics(server.flag_path("disable-log-stats"))
    model, revision = hub_or_path(server, _STYLE)
    args = [literal(model), *revision, *_STYLE.spell("served-model-name", server.model_id)]
    # PyTorch asks for the user's name, and the image has none for this id.
    env = cache_variables(USER="vllm")
    if server.role != "server":
        transfer = {
            "kv_connector": "NixlConnector",
            "kv_role": "kv_producer" if server.role == "prefill" else "kv_consumer",
        }
        args += _STYLE.spell("kv-transfer-config", transfer)
        env.append({"name": "VLLM_NIXL_SIDE_CHANNEL_HOST", "valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}}})
    if server.role == "prefill":
        # Outlasts the sidecar's 90 s, so that it never reuses a connection that is closing.
        env += variables(VLLM_HTTP_TIMEOUT_KEEP_ALIVE="120")
    return Launch(server.http_check("/health"), server.http_check("/health"), args, env)


def routing_sidecar(port: int, server_port: int) -> JsonObject:
    """Takes a decode pod's requests, and has the chosen prefill pod do its part first. Its flags go with its tag."""
    return {
        "name": "routing-proxy",
        "image": "ghcr.io/llm-d/llm-d-router-disagg-sidecar:v0.10.0",
        "args": [
            f"--port={port}",
            f"--model-server-port={server_port}",
            "--kv-connector=nixlv2",
            "--secure-proxy=false",
        ],
        "ports": [{"name": "proxy", "containerPort": port, "protocol": "TCP"}],
        # An autoscaler on CPU needs a request on every container.
        "resources": {"requests": {"cpu": "10m"}},
        "restartPolicy": "Always",
    }


def _group_args(leader: bool) -> list[str]:
    rank = ["--node-rank=0"] if leader else ["--node-rank=$(LWS_WORKER_INDEX)", "--headless"]
    return ["--master-addr=$(LWS_LEADER_ADDRESS)", *rank]


_FINISHED = "vllm:request_success_total"
_INFERENCE = 'method="POST", handler!~"none|.*tokenize|.*lora_adapter|/ping"'
_REFUSED = Metric("http_requests_total", f'{_INFERENCE}, status=~"4.."')
# An engine error is a 5xx too, unless the answer had begun to stream.
_FAILED = Overlap(
    Metric(_FINISHED, 'finished_reason="error"'), Metric("http_requests_total", f'{_INFERENCE}, status=~"5.."')
)
_RUNNING = Metric("vllm:num_requests_running")
_BETWEEN_TOKENS = Metric("vllm:inter_token_latency_seconds", formerly="vllm:time_per_output_token_seconds")

_PANELS = panel.Catalogue(
    (
        panel.requests(Rate(Metric(_FINISHED, 'finished_reason!="error"'), _REFUSED, _FAILED)),
        panel.errors(Rate(Metric(_FINISHED, 'finished_reason="abort"'), _REFUSED, _FAILED)),
        panel.latency(panel.percentiles(Metric("vllm:e2e_request_latency_seconds"))),
        panel.queue(waiting=Gauge(Metric("vllm:num_requests_waiting")), running=Gauge(_RUNNING)),
        panel.tokens(
            generated=Rate(Metric("vllm:generation_tokens_total")), prompt=Rate(Metric("vllm:prompt_tokens_total"))
        ),
        panel.first_token(panel.percentiles(Metric("vllm:time_to_first_token_seconds"))),
        panel.inter_token(panel.percentiles(_BETWEEN_TOKENS)),
        panel.kv_cache(Gauge(Metric("vllm:kv_cache_usage_perc", formerly="vllm:gpu_cache_usage_perc"), "avg")),
        panel.prefix_hits(
            Quotient(
                Metric("vllm:prefix_cache_hits_total", formerly="vllm:gpu_prefix_cache_hits_total"),
                Metric("vllm:prefix_cache_queries_total", formerly="vllm:gpu_prefix_cache_queries_total"),
            )
        ),
    ),
    # With --disable-log-stats, the HTTP metrics are still served.
    signs_of_life=(_RUNNING,),
)

RUNTIME = Runtime(
    name="vllm",
    launch=_launch,
    image="vllm/vllm-openai:v0.31.0",
    needs_gpu=True,
    command=("vllm", "serve"),
    style=_STYLE,
    translate=_STYLE.spell_all,
    user=1000,
    shared_memory=True,
    llm=True,
    ports={"http": Port(8000, Setting("args", "port"))},
    queue_metric="vllm:num_requests_waiting",
    parallelism={
        "tensor": Setting("args", "tensor-parallel-size"),
        "pipeline": Setting("args", "pipeline-parallel-size"),
        "data": Setting("args", "data-parallel-size"),
        "nodes": Setting("args", "nnodes"),
    },
    group_args=_group_args,
    panels=_PANELS,
    recognition=Recognition(
        program=r"vllm|vllm\.entrypoints\.[\w.]+",
        image=r"vllm|\bllm-d(-(cuda|rocm|xpu|cpu|hpu|aws|dev))?$",
        model_names=("served-model-name", "model"),
    ),
    kserve=KServeStock("vLLM", model_name=Setting("args", "served-model-name")),
    sample_requests=completion,
    api_key_settings=(Setting("args", "api-key"), Setting("env", "VLLM_API_KEY")),
)
