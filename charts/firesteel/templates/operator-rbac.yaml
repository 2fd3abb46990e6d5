{{- define "firesteel.operatorRules" }}
- apiGroups: [sparkoperator.k8s.io]
  resources: [sparkapplications]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [sparkoperator.k8s.io]
  resources: [scheduledsparkapplications]
  verbs: [get, list, watch]
- apiGroups: [sparkoperator.k8s.io]
  resources: [sparkapplications/status, scheduledsparkapplications/status]
  verbs: [patch]
# Some clusters ask for this before an owner reference may block deletion.
- apiGroups: [sparkoperator.k8s.io]
  resources: [sparkapplications/finalizers]
  verbs: [update]
- apiGroups: [""]
  resources: [pods]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [""]
  resources: [pods/resize]
  verbs: [patch]
- apiGroups: [""]
  resources: [secrets]
  verbs: [create, delete]
- apiGroups: [""]
  resources: [persistentvolumeclaims]
  verbs: [get, create]
- apiGroups: [""]
  resources: [events]
  verbs: [create, list]
{{- $made := dict "" "services, configmaps" "networking.k8s.io" "ingresses" "policy" "poddisruptionbudgets" }}
{{- if .Values.controller.batchScheduler.enable }}
{{- $made = merge $made (dict "scheduling.volcano.sh" "podgroups" "scheduling.x-k8s.io" "podgroups") }}
{{- end }}
{{- range $group, $resources := $made }}
- apiGroups: [{{ quote $group }}]
  resources: [{{ $resources }}]
  verbs: [get, create, delete, deletecollection]
{{- end }}
{{- if .Values.spark.jobNamespaceSelector }}
- apiGroups: [""]
  resources: [namespaces]
  verbs: [list, watch]
{{- end }}
{{- end }}

{{- $name := include "firesteel.name" . }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "firesteel.labels" . | nindent 4 }}
  annotations: {{ toJson .Values.controller.serviceAccount.annotations }}

{{- $account := dict "root" . "account" $name "accountNamespace" .Release.Namespace }}
{{- $namespaces := uniq .Values.spark.jobNamespaces }}
{{- if or (has "" $namespaces) .Values.spark.jobNamespaceSelector }}{{ $namespaces = list "" }}{{ end }}
{{- range $namespaces }}
{{- $role := dict "namespace" . "name" (include "firesteel.globalName" $) "rules" (include "firesteel.operatorRules" $) }}
{{- include "firesteel.role" (merge $role $account) }}
{{- end }}

{{- if gt (int .Values.controller.replicas) 1 }}
{{- $rules := list
  (dict "apiGroups" (list "coordination.k8s.io") "resources" (list "leases") "verbs" (list "create"))
  (dict "apiGroups" (list "coordination.k8s.io") "resources" (list "leases") "resourceNames" (list $name) "verbs" (list "get" "patch" "update"))
}}
{{- include "firesteel.role" (merge (dict "namespace" .Release.Namespace "name" (print $name "-leader") "rules" (toYaml $rules)) $account) }}
{{- end }}
