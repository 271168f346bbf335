# Modelward on one host. Run deploy/compose/make-env first; docs/install.md has the steps.
name: modelward

x-modelward: &modelward
  image: modelward:local
  pull_policy: never
  # Any other setting of docs/settings.md goes into .env too.
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL: postgresql://modelward:${POSTGRES_PASSWORD:?run deploy/compose/make-env}@postgres:5432/modelward
    REDIS_URL: redis://:${REDIS_PASSWORD:?run deploy/compose/make-env}@redis:6379/0
    MODELWARD_URL: ${MODELWARD_URL:-http://127.0.0.1:8000}
    MODELWARD_SECRET_KEY: ${MODELWARD_SECRET_KEY:?run deploy/compose/make-env}
    MODELWARD_ENCRYPTION_KEYS: ${MODELWARD_ENCRYPTION_KEYS:?run deploy/compose/make-env}
    MODELWARD_METRICS_TOKEN: ${MODELWARD_METRICS_TOKEN:?run deploy/compose/make-env}
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-lasting: &lasting
  restart: unless-stopped
  logging:
    driver: local

x-after-migration: &after-migration
  migrate:
    condition: service_completed_successfully
  redis:
    condition: service_healthy

x-ready: &ready
  test:
    - CMD
    - python
    - -c
    - "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000, timeout=4); c.request('GET', '/readyz'); assert c.getresponse().status == 200"
  interval: 10s
  timeout: 5s
  start_period: 60s

services:
  migrate:
    <<: *modelward
    build: .
    pull_policy: build
    command: [migrate, --wait, "120"]
    depends_on:
      postgres:
        condition: service_healthy

  web:
    <<: [*modelward, *lasting]
    command: [web, --host, 0.0.0.0, --port, "8000", --wait, "120"]
    ports: ["${WEB_ADDRESS:-127.0.0.1:8000}:8000"]
    depends_on: *after-migration
    healthcheck: *ready
    stop_grace_period: 30s

  worker:
    <<: [*modelward, *lasting]
    command: [worker, --port, "8000", --wait, "120"]
    scale: 2
    depends_on: *after-migration
    healthcheck: *ready
    stop_grace_period: 30s

  postgres:
    <<: *lasting
    image: postgres:18
    environment:
      POSTGRES_USER: modelward
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run deploy/compose/make-env}
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      # Over TCP, since the server that the image runs during its first set-up has only a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, modelward]
      interval: 5s
      start_period: 60s

  redis:
    <<: *lasting
    image: redis:8
    # It saves nothing: the database holds all pending work.
    command: [redis-server, --port, "6379", --save, "", --requirepass, "${REDIS_PASSWORD:?run deploy/compose/make-env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run deploy/compose/make-env}
    healthcheck:
      test: [CMD, redis-cli, -e, -p, "6379", ping]
      interval: 5s

  # It watches Modelward itself. The models' charts come from each cluster's own Prometheus.
  prometheus:
    <<: *lasting
    image: prom/prometheus:v3.5.0
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --web.listen-address=0.0.0.0:9090
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./deploy/compose/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - prometheus:/prometheus
    secrets: [metrics_token]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]
      interval: 10s

secrets:
  metrics_token:
    environment: MODELWARD_METRICS_TOKEN

volumes:
  postgres:
  prometheus:
