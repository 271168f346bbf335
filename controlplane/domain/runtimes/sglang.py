"""SGLang, which by default binds to loopback and exports no metrics."""

from controlplane.domain.flags import FlagStyle
from controlplane.domain.runtimes.base import Launch, Port, Runtime, Server, Setting, cache_variables, hub_or_path

_STYLE = FlagStyle(
    aliases={
        "model": "model-path",
        **dict.fromkeys(("tp", "tensor-parallel-size"), "tp-size"),
        **dict.fromkeys(("pp", "pipeline-parallel-size"), "pp-size"),
        **dict.fromkeys(("dp", "data-parallel-size"), "dp-size"),
    }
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
    parallelism={
        "tensor": Setting("args", "tp-size"),
        "pipeline": Setting("args", "pp-size"),
        "data": Setting("args", "dp-size"),
        "nodes": Setting("args", "nnodes"),
    },
    group_args=_group_args,
)
