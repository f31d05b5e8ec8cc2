{{- $rules := tpl (.Files.Get "rules.yaml") . | fromYaml -}}
{{- $name := include "datamart.name" . -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "datamart.metadata" (list . dict) | nindent 2 }}
  {{- with .Values.serviceAccountAnnotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{ include "datamart.grant" (dict "root" . "name" $name "rules" $rules.own "namespace" .Release.Namespace) }}
{{- /* These lie outside the release's namespace, where the name alone could be another release's. */}}
{{- $qualified := printf "%s.%s" $name .Release.Namespace }}
{{- $watched := concat $rules.watched (.Values.retentionJobs.enabled | ternary $rules.jobs list) }}
{{- range .Values.watch.namespaces | default (list "") }}
{{ include "datamart.grant" (dict "root" $ "name" $qualified "rules" $watched "namespace" .) }}
{{- end }}
