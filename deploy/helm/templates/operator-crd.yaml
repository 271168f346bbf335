{{- if and .Values.operator.enabled .Values.operator.installCRD }}
{{- /* A template, since Helm never upgrades the folder crds. It is kept, since deleting it would delete every model. */}}
{{- $kept := dict "metadata" (dict "annotations" (dict "helm.sh/resource-policy" "keep")) }}
{{ merge (.Files.Get "generated/crd.yaml" | fromYaml) $kept | toYaml }}
{{- end }}
