{{- if .Values.operator.enabled }}
{{- $this := dict "root" . "part" "operator" }}
{{- $name := include "modelward.name" $this }}
{{- $operator := .Values.operator }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "modelward.metadata" $this | nindent 2 }}
data:
  policy.json: {{ toJson $operator.policy | quote }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "modelward.metadata" $this | nindent 2 }}
spec:
  replicas: {{ $operator.replicas }}
  selector:
    matchLabels: {{- include "modelward.selector" $this | nindent 6 }}
  template:
    metadata:
      labels: {{- include "modelward.labels" $this | nindent 8 }}
      # The policy is read only at the start.
      annotations: {{ merge (dict "checksum/policy" (toJson $operator.policy | sha256sum)) .Values.podAnnotations | toJson }}
    spec:
      {{- include "modelward.pod" $this | nindent 6 }}
      serviceAccountName: {{ $name }}
      volumes:
        - name: policy
          configMap:
            name: {{ $name }}
      containers:
        - {{- include "modelward.container" $this | nindent 10 }}
          args:
            - operator
            - --probe-address=:8081
            - --policy=/etc/modelward/policy.json
            - --lease-namespace={{ .Release.Namespace }}
            - --lease-name={{ $name }}
            - --scrape={{ $operator.scrape }}
            {{- range $operator.rbac.namespaces }}
            - {{ print "--namespace=" . | quote }}
            {{- end }}
            {{- range $key, $value := $operator.monitorLabels }}
            - {{ print "--monitor-label=" $key "=" $value | quote }}
            {{- end }}
            {{- with $operator.cluster }}
            - {{ print "--cluster=" . | quote }}
            {{- end }}
            {{- with $operator.environment }}
            - {{ print "--environment=" . | quote }}
            {{- end }}
          ports:
            - {name: http, containerPort: 8081}
          {{- include "modelward.probes" . | nindent 10 }}
          resources: {{ toJson $operator.resources }}
          volumeMounts:
            - {name: policy, mountPath: /etc/modelward, readOnly: true}
{{- end }}
