apiVersion: v1
kind: ServiceAccount
metadata:
  name: spark-operator-spark
  namespace: default
  annotations: {{ toJson .Values.spark.serviceAccount.annotations }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: spark-operator-spark, namespace: default}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects: [{kind: ServiceAccount, name: spark-operator-spark, namespace: default}]
