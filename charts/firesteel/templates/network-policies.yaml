{{- if .Values.networkPolicies.create }}
{{- $observers := .Values.networkPolicies.observers }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "firesteel.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "firesteel.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "firesteel.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  {{- /* A rule with an empty `from` would let everyone in. */}}
  {{- with $observers }}
  ingress:
    - {ports: [{port: metrics}], from: {{ toJson . }}}
  {{- end }}

{{- $spark := dict "matchLabels" (dict "sparkoperator.k8s.io/launched-by-spark-operator" "true") }}
{{- $operator := dict
  "namespaceSelector" (dict "matchLabels" (dict "kubernetes.io/metadata.name" .Release.Namespace))
  "podSelector" (dict "matchLabels" (include "firesteel.selector" . | fromYaml)) }}
{{- $namespaces := without (uniq .Values.spark.jobNamespaces) "" }}
{{- if or (has "" .Values.spark.jobNamespaces) .Values.spark.jobNamespaceSelector }}
{{- fail "networkPolicies.create needs every namespace by name in spark.jobNamespaces, and no selector" }}
{{- end }}
{{- range $namespace := $namespaces }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "firesteel.name" $ }}-applications
  namespace: {{ quote $namespace }}
  labels: {{- include "firesteel.labels" $ | nindent 4 }}
spec:
  podSelector: {{ toJson $spark }}
  policyTypes: [Ingress]
  ingress:
    - from: [{podSelector: {{ toJson $spark }}}]
    - {ports: [{port: spark-ui}, {port: jmx-exporter}], from: {{ prepend $observers $operator | toJson }}}
{{- end }}
{{- end }}
