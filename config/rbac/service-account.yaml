apiVersion: v1
kind: ServiceAccount
metadata:
  name: datamart-operator
  namespace: datamart-system
