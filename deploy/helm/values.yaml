image:
  # Required: where you pushed the image that the Dockerfile builds.
  repository: ""
  # Empty: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  # Such as [{name: registry-login}].
  pullSecrets: []

# For every pod.
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
# OpenShift chooses the ids itself: set these three to null there.
podSecurityContext:
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001

# The dashboard, the API and the workers.
server:
  enabled: true
  # Required: where people reach Modelward, such as https://modelward.example.com.
  url: ""
  # A Secret whose keys become environment variables. It needs DATABASE_URL, REDIS_URL, MODELWARD_SECRET_KEY,
  # MODELWARD_ENCRYPTION_KEYS and, for the first start, MODELWARD_ADMIN_PASSWORD.
  existingSecret: modelward-settings
  # The settings that are no secret, such as {MODELWARD_OIDC_ISSUER: "https://login.example.com"}.
  settings: {}
  # For files such as the database's CA, or the folder that MODELWARD_KUBECONFIG_DIR names.
  extraVolumes: []
  extraVolumeMounts: []
  serviceAccountAnnotations: {}

  # Rights in the cluster that Modelward runs in, for registering it with the in-cluster login. With neither
  # namespaces nor clusterWide, the pods have no rights and no token.
  rbac:
    namespaces: []
    clusterWide: false
    # For a trial: enough to discover what runs and to plan an import.
    readOnly: false
    # Only to say how many GPUs an unschedulable pod lacks.
    listNodes: false

  web:
    replicas: 2
    resources:
      requests: {cpu: 100m, memory: 512Mi}
      limits: {memory: 1Gi}
  worker:
    replicas: 2
    resources:
      requests: {cpu: 100m, memory: 256Mi}
      limits: {memory: 1Gi}
  migrate:
    resources:
      requests: {cpu: 100m, memory: 256Mi}
      limits: {memory: 1Gi}

  service:
    type: ClusterIP
    annotations: {}
  # Its host is that of server.url.
  ingress:
    enabled: false
    className: ""
    annotations: {}
    # Empty where the controller has the certificate already.
    tlsSecret: ""

# Turns ModelServiceConfig resources into workloads. It needs no server and no database.
operator:
  enabled: false
  # Turn it off where another release has installed the CRD. Uninstalling leaves the CRD in place.
  installCRD: true
  # Where it works. One of namespaces and clusterWide is required.
  rbac:
    namespaces: []
    clusterWide: false
    listNodes: false
  # The names that a document's overrides match.
  cluster: ""
  environment: ""
  # annotations or podmonitor.
  scrape: annotations
  monitorLabels: {}
  # The pod policy, with the fields of docs/policy.md.
  policy: {}
  replicas: 1
  resources:
    requests: {cpu: 50m, memory: 128Mi}
    limits: {memory: 512Mi}
