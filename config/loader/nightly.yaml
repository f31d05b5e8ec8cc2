# A nightly extract from the Datasource oltp into the LogicalTables orders and lines, in one commit.
# Apply it in their namespace, after you have set the image, the queries and the names in the Role.
apiVersion: v1
kind: ServiceAccount
metadata: {name: nightly}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: nightly}
rules:
  - apiGroups: [schema.datamart.dev]
    resources: [logicaltables]
    resourceNames: [orders, lines]
    verbs: [write]
  # The logins to the source, and to the tables' first datasource.
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [oltp, postgres]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: nightly}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: nightly}
subjects: [{kind: ServiceAccount, name: nightly}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: nightly-loader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: datamart-loader}
subjects: [{kind: ServiceAccount, name: nightly}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: nightly}
data:
  orders.sql: SELECT * FROM public.orders
  lines.sql: SELECT * FROM public.lines
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly}
spec:
  schedule: 0 3 * * *
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 3
      template:
        spec:
          serviceAccountName: nightly
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: load
              image: datamart-operator:0.1.0
              workingDir: /queries
              # Every pod of one Job has the same id, so a retry after the commit writes nothing.
              command: [datamart, load, orders=@orders.sql, lines=@lines.sql, --from, oltp, --replace, --id, $(JOB)]
              env:
                - name: JOB
                  valueFrom: {fieldRef: {fieldPath: "metadata.labels['batch.kubernetes.io/controller-uid']"}}
              resources:
                requests: {cpu: 500m, memory: 512Mi}
                limits: {memory: 1Gi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: queries, mountPath: /queries}
                - {name: tmp, mountPath: /tmp}
          volumes:
            - {name: queries, configMap: {name: nightly}}
            - {name: tmp, emptyDir: {}}
