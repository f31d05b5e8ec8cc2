apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: datamart-operator
  namespace: datamart-system
rules:
  # The installation id is made once and never changed.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, create]
  # Leader election.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: datamart-operator
  namespace: datamart-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: datamart-operator
subjects:
  - kind: ServiceAccount
    name: datamart-operator
    namespace: datamart-system
