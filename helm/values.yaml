# The chart refuses a value that it does not know. docs/reference/settings.md tells how to run several installations.

image:
  repository: datamart-operator
  # Empty: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

crds:
  # Only one release in a cluster can own the CRDs, and with them the admission policy and the roles for users.
  install: true

policy:
  # With false, the admission policy only warns of what it would refuse.
  enforce: true
# Keeps all but monitoring.scrapers from the metrics port.
networkPolicy: true

watch:
  # Empty: all namespaces, through a ClusterRole. With a list, the chart makes Roles only.
  # Each must exist at every install and upgrade. The operator goes on without one that is deleted, unless it was the last.
  namespaces: []
  # Applies to every kind, Datasources too.
  labelSelector: ""

# The name under which this installation owns tables. Empty: made once and kept in a ConfigMap.
installationId: ""
# How often the databases are checked for drift; 1s or more.
sweepInterval: 30s
# One JSON object a line, with timestamp, level, loggerName and message.
jsonLogs: false
# With debug, the log also has each DDL statement. With warn, it has only what needs a person.
logLevel: info

# Runs large row tasks as Kubernetes Jobs in their tables' namespaces: retention, fills, copies and rewrites.
retentionJobs:
  enabled: false
  # A task with fewer versions runs in the operator.
  minRows: 100000
  # Requested, and also the limits.
  cpu: "1"
  memory: 512Mi
  # How many run at once for one set of datasources.
  parallelism: 4
  # How long a Job may take to start, and how long a failed one is kept before the next try.
  patience: 5m

# One works and the others stand by, on different nodes where possible.
replicas: 2
# Needed for more than one replica.
leaderElection: true
# Lets one replica at a time be evicted.
podDisruptionBudget: true

resources:
  requests: {cpu: 100m, memory: 512Mi}
  limits: {memory: 512Mi}
jvmOptions:
  # The JVM's default heap, a quarter of the limit, is too small for thousands of resources.
  - -XX:MaxRAMPercentage=50
  - -XX:+UseSerialGC
  - -XX:+ExitOnOutOfMemoryError
  # Left alone, the optimising compiler takes half of the operator's CPU time in a burst of work, and much memory.
  - -XX:MaxInlineLevel=3
  - -XX:FreqInlineSize=50
  - -XX:Tier4InvocationThreshold=30000
  - -XX:Tier4CompileThreshold=60000
extraEnv: []

# Where the platform assigns ids, set runAsUser and runAsGroup to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile: {type: RuntimeDefault}
# Such as the role of a cloud that an S3 Datasource without credentials uses.
serviceAccountAnnotations: {}
podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""

monitoring:
  # Who may read the metrics, as the peers of a NetworkPolicy:
  #   - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}
  scrapers: []
  # A ServiceMonitor needs some scrapers. Each of these three takes the labels that your Prometheus or Grafana selects.
  serviceMonitor: {enabled: false, interval: 30s, labels: {}}
  # runbooks is where your people read docs/runbooks.md. Each alert links to its section there.
  alerts: {enabled: false, labels: {}, runbooks: docs/runbooks.md}
  dashboard:
    enabled: false
    labels: {grafana_dashboard: "1"}
