"""What the demo's editor posts. No name here is one that the docs or the examples suggest to a newcomer."""

from textwrap import dedent, indent

# Those whose servers can really run in the sandbox.
REAL_SERVICES = ("iris", "tiny-llama", "torch-demo")


def _service(name: str, spec: str) -> str:
    head = f"apiVersion: modelward.dev/v1\nkind: ModelServiceConfig\nmetadata:\n  name: {name}\n  namespace: models\n"
    return f"{head}spec:{indent(dedent(spec), '  ')}"


IRIS = _service(
    "iris",
    """
    runtime: mlserver
    modelUri: pvc://demo-models/iris
    deployment:
      replicas: 1
    """,
)

TINY_LLAMA = _service(
    "tiny-llama",
    """
    runtime: llama.cpp
    modelUri: pvc://demo-models/tiny-llama/model.gguf
    target: operator
    deployment:
      replicas: 1
    """,
)

TORCH_DEMO = _service(
    "torch-demo",
    """
    runtime: torchserve
    modelUri: pvc://demo-models/torchserve
    deployment:
      replicas: 1
    """,
)

FRAUD_SCORE = _service(
    "fraud-score",
    """
    runtime: tensorflow-serving
    modelUri: pvc://demo-models/fraud-score
    deployment:
      replicas: 1
      resources:
        requests: {cpu: 500m, memory: 1Gi}
        limits: {memory: 2Gi}
    """,
)
FRAUD_SCORE_BATCHED = f"""{FRAUD_SCORE}\
  runtimeConfig:
    batching: {{max_batch_size: 32, batch_timeout_micros: 2000}}
"""

SEARCH_EMBEDDER = _service(
    "search-embedder",
    """
    runtime: triton
    modelUri: pvc://demo-models/search-embedder
    deployment:
      replicas: 1
      resources:
        requests: {cpu: "1", memory: 4Gi}
    """,
)

LLM_DEFAULTS = """\
apiVersion: modelward.dev/v1
kind: ModelServicePreset
metadata:
  name: llm-defaults
spec:
  deployment:
    tolerations:
      - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
    args: [--enable-prefix-caching, --max-model-len=8192]
    resources:
      requests: {cpu: "4", memory: 24Gi}
"""

SUPPORT_BOT = _service(
    "support-bot",
    """
    preset: llm-defaults
    runtime: vllm
    modelId: Qwen/Qwen3-8B
    deployment:
      replicas: 1
      args:
        - --gpu-memory-utilization=0.85
      resources:
        limits: {nvidia.com/gpu: 1}
    """,
)
SUPPORT_BOT_LARGER = _service(
    "support-bot",
    """
    preset: llm-defaults
    runtime: vllm
    modelId: Qwen/Qwen3-14B
    deployment:
      replicas: 2
      args:
        - --gpu-memory-utilization=0.92
        - --max-model-len=32768  # a whole ticket thread
      resources:
        limits: {nvidia.com/gpu: 1}
        requests: {memory: 48Gi}
    """,
)

# No node has this many GPUs, so the pod stays pending and takes none from anybody.
CODE_ASSISTANT = _service(
    "code-assistant",
    """
    preset: llm-defaults
    runtime: vllm
    modelId: Qwen/Qwen3-Coder-480B-A35B-Instruct
    deployment:
      replicas: 1
      parallelism: {tensor: 16}
      strategy: {type: Recreate}
    """,
)
