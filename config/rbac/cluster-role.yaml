apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: datamart-operator
rules:
  # patch adds and removes the finalizer.
  - apiGroups: [schema.datamart.dev]
    resources: [datasources, logicaltables, snapshottables, proxytables, materializedviews]
    verbs: [get, list, watch, patch]
  - apiGroups: [schema.datamart.dev]
    resources:
      - datasources/status
      - logicaltables/status
      - snapshottables/status
      - proxytables/status
      - materializedviews/status
    verbs: [patch]
  # Secrets are read by name, and never listed or watched.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: datamart-operator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: datamart-operator
subjects:
  - kind: ServiceAccount
    name: datamart-operator
    namespace: datamart-system
