{{- $options := .Values.grafana.dashboards }}
{{- $source := dict "type" "prometheus" "uid" "${datasource}" }}
{{- range $name := ternary (list "fleet" "application") list $options.create }}
{{- $short := $.Files.Get (printf "monitoring/%s.yaml" $name) | fromYaml }}

{{- $variables := list (dict "name" "datasource" "type" "datasource" "query" "prometheus") }}
{{- $selected := list }}
{{- range $short.variables }}
{{- $variables = append $variables (dict "name" .name "type" "query" "query" .query "datasource" $source "refresh" 2 "multi" true "includeAll" true) }}
{{- $selected = append $selected (printf "%s=~\"$%s\"" .name .name) }}
{{- end }}

{{- $panels := list }}
{{- range $index, $panel := $short.panels }}
{{- $targets := list }}
{{- range $number, $query := $panel.queries }}
{{- $expression := last $query | replace "SELECTED" (join ", " $selected) }}
{{- $targets = append $targets (dict "refId" (printf "%c" (add 65 $number)) "legendFormat" (first $query) "expr" $expression) }}
{{- end }}
{{- $panels = append $panels (dict
  "id" (add1 $index) "type" "timeseries" "title" $panel.title "datasource" $source "targets" $targets
  "gridPos" (dict "x" (mul 8 (mod $index 3)) "y" (mul 8 (div $index 3)) "w" 8 "h" 8)
  "fieldConfig" (dict "defaults" (dict "unit" ($panel.unit | default "short") "min" 0) "overrides" list)) }}
{{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "firesteel.name" $ }}-{{ $name }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- merge (include "firesteel.labels" $ | fromYaml) $options.labels | toYaml | nindent 4 }}
data:
  firesteel-{{ $name }}.json: |
    {{- dict "uid" (print "firesteel-" $name) "title" $short.title "tags" (list "firesteel") "schemaVersion" 39 "refresh" "30s"
      "time" (dict "from" "now-1h" "to" "now") "templating" (dict "list" $variables) "panels" $panels | toPrettyJson | nindent 4 }}
{{- end }}
