apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - logical-table.yaml
  - snapshot-table.yaml
  - proxy-table.yaml
  - materialized-view.yaml
