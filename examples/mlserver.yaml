# The least that a service needs. It runs as it is in the demo.
apiVersion: modelward.dev/v1
kind: ModelServiceConfig
metadata:
  name: flowers
  namespace: models
spec:
  runtime: mlserver
  modelUri: pvc://demo-models/iris
