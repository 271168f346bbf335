# Two model archives in one TorchServe, with batching for one of them, scaled on CPU.
apiVersion: modelward.dev/v1
kind: ModelServiceConfig
metadata:
  name: vision
  namespace: models
spec:
  runtime: torchserve
  modelUri: s3://models/vision
  modelSecret: model-bucket
  runtimeConfig:
    load_models: [mnist.mar, densenet.mar]
    default_workers_per_model: 2
    models:
      densenet:
        "1.0": {marName: densenet.mar, batchSize: 8, maxBatchDelay: 50}
  deployment:
    autoscaling:
      minReplicas: 2
      maxReplicas: 8
    resources:
      requests: {cpu: "1", memory: 4Gi}
  routing:
    ingress:
      host: vision.example.com
      tlsSecretName: vision-tls
