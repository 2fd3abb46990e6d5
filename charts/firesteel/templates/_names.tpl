{{- define "firesteel.name" -}}
{{- ternary .Release.Name (printf "%s-firesteel" .Release.Name) (contains "firesteel" .Release.Name) | trunc 50 | trimSuffix "-" -}}
{{- end -}}

{{/* For objects outside the release's namespace, where releases of the same name may meet. */}}
{{- define "firesteel.globalName" -}}
{{ include "firesteel.name" . }}:{{ .Release.Namespace }}
{{- end -}}

{{- define "firesteel.selector" -}}
app.kubernetes.io/name: firesteel
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "firesteel.labels" -}}
{{ include "firesteel.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{/* Takes the root and the image's own name. */}}
{{- define "firesteel.image" -}}
{{- $root := first . -}}
{{ $root.Values.image.prefix }}/{{ last . }}:{{ $root.Values.image.tag | default $root.Chart.AppVersion }}
{{- end -}}
