{{- define "firesteel.monitoring" }}
{{- $root := first . }}
apiVersion: monitoring.coreos.com/v1
kind: {{ index . 1 }}
metadata:
  name: {{ include "firesteel.name" $root }}
  namespace: {{ $root.Release.Namespace | quote }}
  labels: {{- merge (include "firesteel.labels" $root | fromYaml) (last .).labels | toYaml | nindent 4 }}
{{- end }}
{{- $prometheus := .Values.prometheus }}

{{- if $prometheus.podMonitor.create }}
---
{{- include "firesteel.monitoring" (list . "PodMonitor" $prometheus.podMonitor) }}
spec:
  {{- if or (has "" .Values.spark.jobNamespaces) .Values.spark.jobNamespaceSelector }}
  namespaceSelector: {any: true}
  {{- else }}
  namespaceSelector: {matchNames: {{ toJson (uniq .Values.spark.jobNamespaces) }}}
  {{- end }}
  selector:
    matchLabels: {sparkoperator.k8s.io/native-metrics: "true"}
  podMetricsEndpoints:
    - port: spark-ui
      interval: {{ quote $prometheus.podMonitor.interval }}
      relabelings:
        - {sourceLabels: [__meta_kubernetes_pod_label_sparkoperator_k8s_io_app_name], targetLabel: application}
{{- end }}

{{- if $prometheus.serviceMonitor.create }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "firesteel.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "firesteel.labels" . | nindent 4 }}
spec:
  clusterIP: None
  selector: {{- include "firesteel.selector" . | nindent 4 }}
  ports:
    - {name: metrics, port: {{ $prometheus.metrics.port }}, targetPort: metrics}
---
{{- include "firesteel.monitoring" (list . "ServiceMonitor" $prometheus.serviceMonitor) }}
spec:
  selector:
    matchLabels: {{- include "firesteel.selector" . | nindent 6 }}
  endpoints:
    # The operator's series name the application's namespace, and not its own.
    - {port: metrics, interval: {{ quote $prometheus.serviceMonitor.interval }}, honorLabels: true}
{{- end }}

{{- if $prometheus.rules.create }}
---
{{- include "firesteel.monitoring" (list . "PrometheusRule" $prometheus.rules) }}
spec: {{- .Files.Get "monitoring/alerts.yaml" | fromYaml | toYaml | nindent 2 }}
{{- end }}
