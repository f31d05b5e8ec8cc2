apiVersion: apps/v1
kind: Deployment
metadata:
  name: datamart-operator
  namespace: datamart-system
spec:
  replicas: 1
  # Without leader election, the old and the new pod must not overlap.
  strategy: {type: Recreate}
  selector:
    matchLabels:
      app.kubernetes.io/name: datamart-operator
  template:
    metadata:
      labels:
        app.kubernetes.io/name: datamart-operator
    spec:
      serviceAccountName: datamart-operator
      # A Service named datamart would otherwise add DATAMART_* variables, which are the operator's settings.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: operator
          image: datamart-operator:0.1.0
          # The JVM's default heap, a quarter of the limit, is too small for thousands of resources.
          args:
            - -XX:MaxRAMPercentage=50
            - -XX:+UseSerialGC
            - -XX:+ExitOnOutOfMemoryError
            - -XX:MaxInlineLevel=3
            - -XX:FreqInlineSize=50
            - -XX:Tier4InvocationThreshold=30000
            - -XX:Tier4CompileThreshold=60000
            - -jar
            - quarkus-run.jar
          env:
            - name: DATAMART_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
          ports:
            - name: http
              containerPort: 8080
          startupProbe:
            httpGet: {path: /q/health/live, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /q/health/live, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /q/health/ready, port: http}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 100m, memory: 512Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {}
