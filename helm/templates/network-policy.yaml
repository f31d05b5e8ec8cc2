{{- /* The metrics name every table and give its size. The kubelet's probes come from the node, which no policy keeps out. */}}
{{- if .Values.networkPolicy }}
{{- if and .Values.monitoring.serviceMonitor.enabled (not .Values.monitoring.scrapers) }}
{{- fail "monitoring.serviceMonitor needs monitoring.scrapers, which lets Prometheus through the NetworkPolicy; see docs/reference/security.md" }}
{{- end -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "datamart.metadata" (list . dict) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "datamart.labels" . | nindent 6 }}
  policyTypes: [Ingress]
  {{- with .Values.monitoring.scrapers }}
  ingress:
    - ports: [{port: http}]
      from:
        {{- toYaml . | nindent 8 }}
  {{- end }}
{{- end }}
