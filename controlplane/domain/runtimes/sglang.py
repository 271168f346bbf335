"""SGLang, which by default binds to loopback and exports no metrics."""

from controlplane.domain.flags import FlagStyle
from controlplane.domain.panels import panel
from controlplane.domain.panels.measures import Gauge, Metric, Overlap, Rate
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
)
from controlplane.domain.runtimes.samples import completion

_STYLE = FlagStyle(
    aliases={
        "model": "model-path",
        **dict.fromkeys(("tp", "tensor-parallel-size"), "tp-size"),
        **dict.fromkeys(("pp", "pipeline-parallel-size"), "pp-size"),
        **dict.fromkeys(("dp", "data-parallel-size"), "dp-size"),
    },
    lists_follow=True,
)


def _launch(server: Server) -> Launch:
    model, revision = hub_or_path(server, _STYLE)
    args = [*_STYLE.spell("model-path", model), *revision, *_STYLE.spell("served-model-name", server.model_id)]
    args += ["--host=0.0.0.0", *_STYLE.spell("enable-metrics", server.monitored)]
    # Otherwise each probe generates a token. Older releases do so regardless, which can take 20 s.
    env = cache_variables(SGLANG_ENABLE_HEALTH_ENDPOINT_GENERATION="false")
    check = server.http_check("/health") | {"timeoutSeconds": 25}
    return Launch(check, check, args, env)


def _group_args(leader: bool) -> list[str]:
    return ["--dist-init-addr=$(LWS_LEADER_ADDRESS):20000", f"--node-rank={0 if leader else '$(LWS_WORKER_INDEX)'}"]


_FAILED = Metric("sglang:http_responses_total", 'method="POST", status_code=~"[45].."')
_RANKS = "tp_rank, pp_rank, moe_ep_rank"
_BETWEEN_TOKENS = Metric("sglang:inter_token_latency_seconds", formerly="sglang:time_per_output_token_seconds")

_PANELS = panel.Catalogue(
    (
        panel.requests(Rate(Metric("sglang:num_requests_total"), _FAILED)),
        panel.errors(Rate(Overlap(Metric("sglang:num_aborted_requests_total"), _FAILED))),
        panel.latency(panel.percentiles(Metric("sglang:e2e_request_latency_seconds"))),
        panel.queue(
            waiting=Gauge(Metric("sglang:num_queue_reqs"), repeats_by=_RANKS),
            running=Gauge(Metric("sglang:num_running_reqs"), repeats_by=_RANKS),
        ),
        panel.tokens(
            generated=Rate(Metric("sglang:generation_tokens_total")), prompt=Rate(Metric("sglang:prompt_tokens_total"))
        ),
        panel.first_token(panel.percentiles(Metric("sglang:time_to_first_token_seconds"))),
        panel.inter_token(panel.percentiles(_BETWEEN_TOKENS)),
        panel.kv_cache(Gauge(Metric("sglang:token_usage"), "avg", repeats_by=_RANKS)),
        panel.prefix_hits(Gauge(Metric("sglang:cache_hit_rate"), "avg", repeats_by=_RANKS)),
    )
)

RUNTIME = Runtime(
    name="sglang",
    launch=_launch,
    image="lmsysorg/sglang:v0.5.16",
    needs_gpu=True,
    command=("python3", "-m", "sglang.launch_server"),
    style=_STYLE,
    translate=_STYLE.spell_all,
    shared_memory=True,
    llm=True,
    ports={"http": Port(30000, Setting("args", "port"))},
    metrics_flag="enable-metrics",
    queue_metric="sglang:num_queue_reqs",
    queue_repeats_by=_RANKS,
    parallelism={
        "tensor": Setting("args", "tp-size"),
        "pipeline": Setting("args", "pp-size"),
        "data": Setting("args", "dp-size"),
        "nodes": Setting("args", "nnodes"),
    },
    group_args=_group_args,
    panels=_PANELS,
    recognition=Recognition(
        program=r"sglang|sglang\.launch_server", image="sglang", model_names=("served-model-name", "model-path")
    ),
    kserve=KServeStock(model_name=Setting("args", "served-model-name")),
    sample_requests=completion,
    api_key_settings=(Setting("args", "api-key"),),
)
