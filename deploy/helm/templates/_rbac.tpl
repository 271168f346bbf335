{{/* A role and its binding to a part's account: in `namespace`, or everywhere if that is empty. */}}
{{- define "modelward.boundRole" -}}
{{- $kind := empty .namespace | ternary "ClusterRole" "Role" -}}
{{- $account := include "modelward.name" . -}}
{{- /* With the release's namespace, since releases of one name in two namespaces would clash. */ -}}
{{- $name := print .root.Release.Namespace ":" $account (.suffix | default "") -}}
{{- $metadata := dict "name" $name "labels" (include "modelward.labels" . | fromYaml) -}}
{{- if .namespace }}{{ $_ := set $metadata "namespace" .namespace }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata: {{- toYaml $metadata | nindent 2 }}
rules: {{- toYaml .rules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata: {{- toYaml $metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $name | quote }}
subjects:
  - kind: ServiceAccount
    name: {{ $account }}
    namespace: {{ .root.Release.Namespace | quote }}
{{- end -}}

{{/* The rights that a part's `rbac` values ask for. */}}
{{- define "modelward.rights" -}}
{{- $rbac := (get .root.Values .part).rbac -}}
{{- $rules := .root.Files.Get "generated/rules.yaml" | fromYaml -}}
{{- if and $rbac.clusterWide $rbac.namespaces }}{{ fail (printf "Set %s.rbac.namespaces or %s.rbac.clusterWide, not both." .part .part) }}{{ end -}}
{{- if and $rbac.readOnly (eq .part "operator") }}{{ fail "Take out operator.rbac.readOnly: the operator cannot work without writing." }}{{ end -}}
{{- if has .root.Release.Namespace $rbac.namespaces }}
{{- fail (printf "Take %s out of %s.rbac.namespaces: a model that runs beside Modelward could use its Secrets and its account." .root.Release.Namespace .part) }}
{{- end -}}
{{- range $rbac.clusterWide | ternary (list "") $rbac.namespaces }}
{{- include "modelward.boundRole" (dict "root" $.root "part" $.part "namespace" . "rules" (get $rules (empty $rbac.readOnly | ternary $.part "readOnly"))) }}
{{- end }}
{{- if $rbac.listNodes }}
{{- include "modelward.boundRole" (dict "root" .root "part" .part "suffix" "-nodes" "rules" $rules.nodes) }}
{{- end }}
{{- end -}}
