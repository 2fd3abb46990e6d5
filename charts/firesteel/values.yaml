# Values that Kubeflow's chart also has keep its names.

# The repository of each image is PREFIX/operator, PREFIX/engine and PREFIX/r.
image:
  prefix: firesteel
  # By default the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of Secrets. Each must be in the operator's namespace and in every job namespace.
  pullSecrets: []

crds:
  # Installs and upgrades the two definitions. Uninstalling leaves them, and so every application.
  # Turn this off to install with no cluster-wide rights, after an administrator has applied crds/.
  install: true

spark:
  # The namespaces in which applications run. They must exist. [""] means all.
  jobNamespaces: [default]
  # Also serves the namespaces that match this label selector. This needs cluster-wide rights.
  jobNamespaceSelector: ""
  # The account for Apache Spark's drivers, in each listed namespace. Native drivers need none.
  serviceAccount:
    create: true
    name: spark-operator-spark
    annotations: {}
  rbac:
    # Lets that account manage executors.
    create: true
  # The engine of R applications that name none and do not need the JVM: Native or Spark.
  rEngine: Native
  # A partial spec for every application. Maps are merged with the application's; its other values win.
  #   defaults: {timeToLiveSeconds: 86400, restartPolicy: {type: OnFailure, onFailureRetries: 2}}
  defaults: {}

controller:
  # With more than one, they elect a leader.
  replicas: 1
  # How many applications are worked on at once.
  workers: 32
  # A filter such as `debug` or `info,kube=debug`.
  logLevel: info
  # console or json.
  logEncoder: console

  uiService:
    # Gives each driver's UI a Service while it runs.
    enable: true
  uiIngress:
    enable: false
    # Such as spark.example.com/{{$appNamespace}}/{{$appName}}. {{$appId}} is filled in too.
    urlFormat: ""
    ingressClassName: ""
    tls: []
    annotations: {}
  batchScheduler:
    # Lets the operator make the pod groups of Volcano and of the coscheduling plugin.
    enable: true
    # The scheduler of applications that name none.
    default: ""

  serviceAccount:
    annotations: {}
  resources:
    requests: {cpu: 50m, memory: 64Mi}
    limits: {memory: 512Mi}
  labels: {}
  annotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""
  podSecurityContext:
    runAsNonRoot: true
    seccompProfile: {type: RuntimeDefault}
  securityContext:
    allowPrivilegeEscalation: false
    readOnlyRootFilesystem: true
    capabilities: {drop: [ALL]}

networkPolicies:
  # In each listed namespace, lets only Spark's pods reach Spark's pods. The operator may reach their UI port.
  create: false
  # Who else may reach that port and the operator's metrics, as a NetworkPolicy's `from`: Prometheus and the Ingress.
  #   observers: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}}]
  observers: []

prometheus:
  metrics:
    # The port of the operator's /metrics and of its probes.
    port: 8080
    # Starts the names of the metrics that Kubeflow's operator also has.
    prefix: ""
    # The labels of applications that those metrics have, joined by commas. `namespace` is built in.
    labels: app_type
  # These three need the Prometheus Operator. `labels` are for its selectors.
  # Scrapes native drivers and executors.
  podMonitor: {create: false, interval: 15s, labels: {}}
  # Scrapes the operator.
  serviceMonitor: {create: false, interval: 30s, labels: {}}
  # The alerts of monitoring/alerts.yaml.
  rules: {create: false, labels: {}}

grafana:
  # ConfigMaps for Grafana's sidecar to load: the fleet, and one application.
  dashboards: {create: false, labels: {grafana_dashboard: "1"}}
