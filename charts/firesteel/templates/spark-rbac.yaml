{{- define "firesteel.driverRules" }}
- apiGroups: [""]
  resources: [pods, services, configmaps, persistentvolumeclaims]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
{{- end }}

{{- $account := .Values.spark.serviceAccount }}
{{- range $namespace := without (uniq .Values.spark.jobNamespaces) "" }}
{{- if $account.create }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ quote $account.name }}
  namespace: {{ quote $namespace }}
  labels: {{- include "firesteel.labels" $ | nindent 4 }}
  annotations: {{ toJson $account.annotations }}
{{- end }}
{{- if $.Values.spark.rbac.create }}
{{- include "firesteel.role" (dict
  "root" $ "namespace" $namespace "name" (print (include "firesteel.globalName" $) ":drivers")
  "rules" (include "firesteel.driverRules" $) "account" $account.name "accountNamespace" $namespace) }}
{{- end }}
{{- end }}
