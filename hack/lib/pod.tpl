{{- /* What a Deployment gives its process, one item a line. Of valueFrom, only the namespace is known. */ -}}
account {{ .spec.template.spec.serviceAccountName }}
{{- with index .spec.template.spec.containers 0 }}
{{- range .env }}
{{- if not .valueFrom }}
env {{ .name }}={{ or .value "" }}
{{- else if eq .valueFrom.fieldRef.fieldPath "metadata.namespace" }}
env {{ .name }}={{ $.metadata.namespace }}
{{- end }}
{{- end }}
{{- range .args }}
arg {{ . }}
{{- end }}
{{- end }}
