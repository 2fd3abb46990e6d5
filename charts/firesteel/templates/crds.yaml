{{- /*
These are templates, and not in Helm's crds folder, which it never upgrades and skips where Kubeflow's
definitions exist. Deleting a definition would delete every application, so Helm must keep them.
*/ -}}
{{- if .Values.crds.install }}
{{- range $path, $_ := .Files.Glob "definitions/*.yaml" }}
{{- $definition := $.Files.Get $path | fromYaml }}
{{- $_ := merge $definition.metadata.annotations (dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Delete=false,Prune=false") }}
---
{{ toYaml $definition }}
{{- end }}
{{- end }}
