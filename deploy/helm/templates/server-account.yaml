{{- if .Values.server.enabled }}
{{- $server := dict "root" . "part" "server" }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "modelward.metadata" $server | nindent 2 }}
  annotations: {{ toJson .Values.server.serviceAccountAnnotations }}
{{- include "modelward.rights" $server }}
{{- end }}
