{{- if .Values.server.enabled }}
{{- $this := dict "root" . "part" "migrate" }}
# A hook, so that a failed migration stops an upgrade before any pod is replaced.
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "modelward.metadata" $this | nindent 2 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 1
  template:
    metadata:
      labels: {{- include "modelward.labels" $this | nindent 8 }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      {{- include "modelward.pod" $this | nindent 6 }}
      restartPolicy: Never
      automountServiceAccountToken: false
      volumes: {{ include "modelward.serverVolumes" . }}
      containers:
        - {{- include "modelward.serverContainer" $this | nindent 10 }}
          args: [migrate, --wait, "120"]
{{- end }}
