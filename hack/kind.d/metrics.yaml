# Lets the tests read the operator's metrics and probes.
apiVersion: v1
kind: Service
metadata: {name: metrics, namespace: datamart-system}
spec:
  type: NodePort
  selector: {app.kubernetes.io/name: datamart-operator}
  ports: [{port: 8080}]
