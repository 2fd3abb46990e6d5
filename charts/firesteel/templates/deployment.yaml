{{- $controller := .Values.controller }}
{{- $port := .Values.prometheus.metrics.port }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "firesteel.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "firesteel.labels" . | nindent 4 }}
spec:
  replicas: {{ $controller.replicas }}
  # The old pod is told to stop before its replacement is made, since a single replica holds no lease.
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  selector:
    matchLabels: {{- include "firesteel.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "firesteel.labels" . | fromYaml) $controller.labels | toYaml | nindent 8 }}
      annotations:
        checksum/config: {{ include (print .Template.BasePath "/config.yaml") . | sha256sum }}
        prometheus.io/scrape: "true"
        prometheus.io/port: {{ quote $port }}
        prometheus.io/path: /metrics
        {{- with $controller.annotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      serviceAccountName: {{ include "firesteel.name" . }}
      enableServiceLinks: false
      securityContext: {{- toYaml $controller.podSecurityContext | nindent 8 }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- range $field := list "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- with get $controller $field }}
      {{ $field }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      containers:
        - name: operator
          image: {{ include "firesteel.image" (list . "operator") | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [--config, /etc/firesteel/config.json]
          env:
            - {name: FIRESTEEL_LOG, value: {{ quote $controller.logLevel }}}
            - {name: FIRESTEEL_LOG_FORMAT, value: {{ quote $controller.logEncoder }}}
          ports:
            - {name: metrics, containerPort: {{ $port }}}
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{- toYaml $controller.resources | nindent 12 }}
          securityContext: {{- toYaml $controller.securityContext | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: config, mountPath: /etc/firesteel, readOnly: true}
      volumes:
        - name: config
          configMap: {name: {{ include "firesteel.name" . }}}
