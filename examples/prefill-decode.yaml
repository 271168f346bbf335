# A preset says once where GPU pods run. The service splits an LLM into prefill and decode.
apiVersion: modelward.dev/v1
kind: ModelServicePreset
metadata:
  name: gpu-pool
spec:
  deployment:
    nodeSelector:
      pool: gpu
    tolerations:
      - key: nvidia.com/gpu
        operator: Exists
        effect: NoSchedule
    strategy:
      rollingUpdate:
        maxSurge: 0
---
apiVersion: modelward.dev/v1
kind: ModelServiceConfig
metadata:
  name: chat
  namespace: models
spec:
  preset: gpu-pool
  runtime: vllm
  modelId: Qwen/Qwen3-32B
  modelSecret: hugging-face
  runtimeConfig:
    max-model-len: 32768
  prefillDeployment:
    replicas: 4
    parallelism: {tensor: 2}
  decodeDeployment:
    replicas: 2
    parallelism: {tensor: 4}
  routing:
    gateway: {name: inference}
    endpointPicker: {name: chat-picker}
