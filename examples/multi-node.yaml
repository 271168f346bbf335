# One replica spans two nodes of eight GPUs. KEDA adds replicas when requests queue up.
apiVersion: modelward.dev/v1
kind: ModelServiceConfig
metadata:
  name: large
  namespace: models
spec:
  runtime: vllm
  modelUri: pvc://weights/large
  deployment:
    parallelism: {tensor: 8, pipeline: 2, nodes: 2}
    sharedMemory: 16Gi
    strategy: {rollingUpdate: {maxSurge: 0}}
    autoscaling:
      maxReplicas: 3
      targetQueueLength: 10
      prometheusUrl: http://prometheus.monitoring:9090
