# A StatefulSet, because a spool must outlive its pod. Scaling down keeps the volume;
# docs/operations.md says how to drain one.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: hopline-redirect
spec:
  replicas: 3
  selector:
    matchLabels: {app: hopline, role: redirect}
  serviceName: hopline-redirect
  podManagementPolicy: Parallel
  template:
    metadata:
      labels: {app: hopline, role: redirect}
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
            matchLabels: {app: hopline, role: redirect}
      containers:
        - name: hopline
          image: hopline:latest
          imagePullPolicy: IfNotPresent
          args: [serve, redirect, --spool-size=8GB]
          envFrom:
            - configMapRef: {name: hopline}
            - secretRef: {name: hopline}
          ports:
            - {name: http, containerPort: 8080}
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
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: hopline-redirect
spec:
  selector: {app: hopline, role: redirect}
  ports:
    - {name: http, port: 8080}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: hopline-redirect
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: hopline, role: redirect}
