{{- if .Values.podDisruptionBudget -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "datamart.metadata" (list . dict) | nindent 2 }}
spec:
  # Unlike minAvailable, this lets the node of a single replica drain.
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "datamart.labels" . | nindent 6 }}
{{- end }}
