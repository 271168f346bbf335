# Your own server. Name its metrics and it gets the same charts.
apiVersion: modelward.dev/v1
kind: ModelServiceConfig
metadata:
  name: ranker
  namespace: models
spec:
  runtime: custom
  monitoring:
    path: /internal/metrics
    metrics:
      requests: ranker_requests_total
      errors: ranker_failures_total
      latency: ranker_request_duration_seconds
  deployment:
    image: registry.example.com/ranker:1.4.2
    ports:
      - {name: http, containerPort: 9000}
      - {name: metrics, containerPort: 9100}
    readinessProbe:
      httpGet: {path: /ready}
  patches:
    - kind: Service
      patch: {spec: {type: LoadBalancer}}
