# One Valkey with no disk is enough: calls do not wait for it, and replicas fill it again after a restart.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: headgate-redis
spec:
  replicas: 1
  # Two at once would split the fleet in two.
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: headgate-redis}
  template:
    metadata:
      labels: {app: headgate-redis}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: valkey
          image: valkey/valkey:8.1
          args: [valkey-server, --save, "", --requirepass, $(REDIS_PASSWORD)]
          env:
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: headgate, key: redis-password}
          ports:
            - {name: redis, containerPort: 6379}
          readinessProbe:
            tcpSocket: {port: redis}
          resources:
            requests: {cpu: 50m, memory: 256Mi}
            limits: {memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata:
  name: headgate-redis
spec:
  selector: {app: headgate-redis}
  ports:
    - {name: redis, port: 6379, targetPort: redis}
