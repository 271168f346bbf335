{{/* Most of these take a dict with `root` (the chart's context) and `part` (web, worker, migrate, server or operator). */}}

{{- define "modelward.name" -}}
{{- $release := .root.Release.Name -}}
{{- printf "%s-%s" (contains "modelward" $release | ternary $release (print $release "-modelward") | trunc 54 | trimSuffix "-") .part -}}
{{- end -}}

{{- define "modelward.selector" -}}
app.kubernetes.io/name: modelward
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
app.kubernetes.io/component: {{ .part }}
{{- end -}}

{{- define "modelward.labels" -}}
{{ include "modelward.selector" . }}
app.kubernetes.io/version: {{ .root.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .root.Release.Service }}
{{- end -}}

{{- define "modelward.metadata" -}}
name: {{ include "modelward.name" . }}
namespace: {{ .root.Release.Namespace | quote }}
labels: {{- include "modelward.labels" . | nindent 2 }}
{{- end -}}

{{/* What every pod's spec has. It meets the "restricted" Pod Security Standard. */}}
{{- define "modelward.pod" -}}
{{- $values := .root.Values -}}
{{- /* The variables that Kubernetes would make of Services' names could be taken for settings. */ -}}
enableServiceLinks: false
securityContext: {{- merge (dict "runAsNonRoot" true "seccompProfile" (dict "type" "RuntimeDefault")) ($values.podSecurityContext | default dict) | toYaml | nindent 2 }}
imagePullSecrets: {{ toJson $values.image.pullSecrets }}
nodeSelector: {{ toJson $values.nodeSelector }}
tolerations: {{ toJson $values.tolerations }}
affinity: {{ toJson $values.affinity }}
topologySpreadConstraints:
  - topologyKey: kubernetes.io/hostname
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels: {{- include "modelward.selector" . | nindent 8 }}
{{- end -}}

{{- define "modelward.container" -}}
{{- $image := .root.Values.image -}}
name: {{ .part }}
image: "{{ required "Set image.repository to where you pushed the image." $image.repository }}:{{ $image.tag | default .root.Chart.AppVersion }}"
imagePullPolicy: {{ $image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
{{- end -}}

{{/* The start may wait two minutes for the database. */}}
{{- define "modelward.probes" -}}
startupProbe:
  httpGet: {path: /healthz, port: http}
  periodSeconds: 2
  timeoutSeconds: 2
  failureThreshold: 90
livenessProbe:
  httpGet: {path: /healthz, port: http}
  timeoutSeconds: 5
  failureThreshold: 6
readinessProbe:
  httpGet: {path: /readyz, port: http}
  timeoutSeconds: 5
{{- end -}}

{{/* The settings, mounts and resources of web, worker and migrate. */}}
{{- define "modelward.serverContainer" -}}
{{- $server := .root.Values.server -}}
{{- $settings := dict "MODELWARD_URL" (required "Set server.url to where people will reach Modelward." $server.url) -}}
{{- if $server.ingress.enabled }}{{ $_ := set $settings "MODELWARD_TRUSTED_PROXIES" 1 }}{{ end -}}
{{- range $name, $value := $server.settings }}{{ $_ := set $settings $name $value }}{{ end -}}
{{ include "modelward.container" . }}
envFrom:
  - secretRef:
      name: {{ $server.existingSecret | quote }}
env:
  {{- range $name, $value := $settings }}
  - name: {{ $name | quote }}
    value: {{ kindIs "string" $value | ternary $value (int64 $value) | quote }}
  {{- end }}
resources: {{ toJson (get $server .part).resources }}
volumeMounts: {{ prepend $server.extraVolumeMounts (dict "name" "tmp" "mountPath" "/tmp") | toJson }}
{{- end -}}

{{- define "modelward.serverVolumes" -}}
{{ prepend .Values.server.extraVolumes (dict "name" "tmp" "emptyDir" dict) | toJson }}
{{- end -}}
