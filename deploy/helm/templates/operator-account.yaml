{{- if .Values.operator.enabled }}
{{- $this := dict "root" . "part" "operator" }}
{{- if not (or .Values.operator.rbac.clusterWide .Values.operator.rbac.namespaces) }}
{{- fail "Say where the operator works: set operator.rbac.namespaces, or operator.rbac.clusterWide." }}
{{- end }}
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "modelward.metadata" $this | nindent 2 }}
{{- include "modelward.rights" $this }}
{{- $rules := .Files.Get "generated/rules.yaml" | replace "LEASE_NAME" (include "modelward.name" $this) | fromYaml }}
{{- include "modelward.boundRole" (merge (dict "namespace" .Release.Namespace "suffix" "-lease" "rules" $rules.lease) $this) }}
{{- end }}
