{{- if .Values.server.enabled }}
{{- $server := .Values.server }}
{{- range $part := list "web" "worker" }}
{{- $this := dict "root" $ "part" $part }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "modelward.metadata" $this | nindent 2 }}
spec:
  replicas: {{ (get $server $part).replicas }}
  selector:
    matchLabels: {{- include "modelward.selector" $this | nindent 6 }}
  template:
    metadata:
      labels: {{- include "modelward.labels" $this | nindent 8 }}
      annotations: {{ toJson $.Values.podAnnotations }}
    spec:
      {{- include "modelward.pod" $this | nindent 6 }}
      serviceAccountName: {{ include "modelward.name" (dict "root" $ "part" "server") }}
      automountServiceAccountToken: {{ or $server.rbac.clusterWide (not (empty $server.rbac.namespaces)) }}
      terminationGracePeriodSeconds: 40
      volumes: {{ include "modelward.serverVolumes" $ }}
      containers:
        - {{- include "modelward.serverContainer" $this | nindent 10 }}
          args: [{{ $part }}, --host, 0.0.0.0, --port, "8000", --wait, "120"]
          ports:
            - {name: http, containerPort: 8000}
          {{- include "modelward.probes" . | nindent 10 }}
          {{- if eq $part "web" }}
          lifecycle:
            # Requests keep arriving until every proxy has heard that the pod is going.
            preStop:
              exec:
                command: [sleep, "5"]
          {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "modelward.metadata" $this | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "modelward.selector" $this | nindent 6 }}
{{- end }}
{{- end }}
