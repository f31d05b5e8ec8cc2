# Installs the operator: kubectl apply --server-side -k config
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: datamart-system
labels:
  - pairs:
      app.kubernetes.io/name: datamart-operator
resources:
  - ../crds
  - rbac
  - operator
