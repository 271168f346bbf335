global:
  scrape_interval: 15s

scrape_configs:
  - job_name: modelward
    authorization:
      credentials_file: /run/secrets/metrics_token
    static_configs:
      - targets: ["web:8000"]
