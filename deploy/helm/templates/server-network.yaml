{{- if .Values.server.enabled }}
{{- $web := dict "root" . "part" "web" }}
{{- $ingress := .Values.server.ingress }}
apiVersion: v1
kind: Service
metadata:
  {{- include "modelward.metadata" $web | nindent 2 }}
  annotations: {{ toJson .Values.server.service.annotations }}
spec:
  type: {{ .Values.server.service.type }}
  selector: {{- include "modelward.selector" $web | nindent 4 }}
  ports:
    - {name: http, port: 80, targetPort: http}
{{- if $ingress.enabled }}
{{- $host := (urlParse .Values.server.url).hostname }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "modelward.metadata" $web | nindent 2 }}
  annotations: {{ toJson $ingress.annotations }}
spec:
  {{- with $ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with $ingress.tlsSecret }}
  tls:
    - hosts: [{{ quote $host }}]
      secretName: {{ quote . }}
  {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ include "modelward.name" $web }}
                port: {name: http}
{{- end }}
{{- end }}
