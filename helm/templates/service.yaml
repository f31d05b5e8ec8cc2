apiVersion: v1
kind: Service
metadata:
  {{- include "datamart.metadata" (list . dict) | nindent 2 }}
spec:
  selector:
    {{- include "datamart.labels" . | nindent 4 }}
  ports:
    - {name: http, port: 8080, targetPort: http}
