# Monitoring is on by default: the file that TensorFlow Serving needs for it is written beside the service.
apiVersion: modelward.dev/v1
kind: ModelServiceConfig
metadata:
  name: resnet
  namespace: models
spec:
  runtime: tensorflow-serving
  modelUri: pvc://store/resnet
  monitoring:
    enabled: true
    path: /metrics
  runtimeConfig:
    batching:
      max_batch_size: 32
      batch_timeout_micros: 5000
  deployment:
    replicas: 2
    env:
      - name: TF_CPP_MIN_LOG_LEVEL
        value: "1"
    resources:
      requests:
        cpu: 500m
        memory: 1Gi
  overrides:
    - environment: production
      spec:
        deployment:
          replicas: 6
