{{- $spark := .Values.spark }}
{{- $controller := .Values.controller }}
{{- $everywhere := has "" $spark.jobNamespaces }}
{{- if not (or $spark.jobNamespaces $spark.jobNamespaceSelector) }}
{{- fail "spark.jobNamespaces is empty: list the namespaces, or write [\"\"] for all" }}
{{- end }}
{{- $ingress := $controller.uiIngress }}
{{- $config := dict
  "namespaces" (ternary list (uniq $spark.jobNamespaces) $everywhere)
  "namespaceSelector" (ternary nil ($spark.jobNamespaceSelector | default nil) $everywhere)
  "workers" $controller.workers
  "lease" (ternary (include "firesteel.name" .) nil (gt (int $controller.replicas) 1))
  "metricsPort" .Values.prometheus.metrics.port
  "metricsPrefix" .Values.prometheus.metrics.prefix
  "metricsLabels" (nospace .Values.prometheus.metrics.labels | splitList "," | compact | uniq)
  "images" (dict
    "engine" (include "firesteel.image" (list . "engine"))
    "r" (include "firesteel.image" (list . "r"))
    "pullPolicy" .Values.image.pullPolicy
    "pullSecrets" .Values.image.pullSecrets)
  "rEngine" $spark.rEngine
  "defaults" $spark.defaults
  "uiService" $controller.uiService.enable
  "uiIngress" (dict
    "urlFormat" (ternary $ingress.urlFormat nil $ingress.enable)
    "ingressClassName" ($ingress.ingressClassName | default nil)
    "tls" $ingress.tls
    "annotations" $ingress.annotations)
  "batchScheduler" ($controller.batchScheduler.default | default nil)
}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "firesteel.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "firesteel.labels" . | nindent 4 }}
data:
  config.json: |
    {{- toPrettyJson $config | nindent 4 }}
