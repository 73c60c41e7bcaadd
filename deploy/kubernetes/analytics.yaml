apiVersion: apps/v1
kind: Deployment
metadata:
  name: hopline-analytics
spec:
  replicas: 2
  # A version that migrates the schemas waits until the older processes have stopped.
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: hopline, role: analytics}
  template:
    metadata:
      labels: {app: hopline, role: analytics}
    spec:
      automountServiceAccountToken: false
      # Otherwise the Services would set HOPLINE_* variables of their own.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: hopline, role: analytics}
      containers:
        - name: hopline
          image: hopline:latest
          imagePullPolicy: IfNotPresent
          args: [serve, analytics]
          envFrom:
            - configMapRef: {name: hopline}
            - secretRef: {name: hopline}
          ports:
            - {name: ops, containerPort: 8082}
          startupProbe:
            httpGet: {path: /healthz, port: ops}
            periodSeconds: 2
            failureThreshold: 3600 # two hours, for a long migration
          livenessProbe:
            httpGet: {path: /healthz, port: ops}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: ops}
            periodSeconds: 2
            timeoutSeconds: 3
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: data, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: hopline-analytics
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: hopline, role: analytics}
