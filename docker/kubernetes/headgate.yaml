# Three replicas that act as one gateway. docs/deploy.md says how to make the Secret named headgate.
apiVersion: v1
kind: ConfigMap
metadata:
  name: headgate
data:
  channels.yaml: |
    listen: 0.0.0.0:8080
    shutdown_grace: 60s
    admin:
      listen: 0.0.0.0:8081
      token_file: /run/secrets/headgate/admin-token
    channels:
      - name: openai
        provider: openai
        api_key_file: /run/secrets/headgate/openai-key
    clients:
      - name: app
        key_file: /run/secrets/headgate/client-key
    usage_log:
      path: stdout
    cluster:
      redis: redis://:${REDIS_PASSWORD}@headgate-redis:6379
      replicas: 3
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: headgate
spec:
  replicas: 3
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app: headgate}
  template:
    metadata:
      labels: {app: headgate}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8081"
    spec:
      # The preStop pause, then shutdown_grace, then time to save state.
      terminationGracePeriodSeconds: 75
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: headgate
          image: headgate:0.1.0 # the name that you pushed it under
          env:
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: headgate, key: redis-password}
          ports:
            - {name: proxy, containerPort: 8080}
            - {name: admin, containerPort: 8081}
          startupProbe:
            httpGet: {path: /healthz, port: admin}
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: admin}
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: admin}
            periodSeconds: 2
            timeoutSeconds: 2
          lifecycle:
            preStop:
              # Calls keep arriving until every node has dropped this pod from the Service.
              exec: {command: [sleep, "5"]}
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          # No subPath: a file mounted that way never gets updates.
          volumeMounts:
            - {name: config, mountPath: /etc/headgate}
            - {name: secrets, mountPath: /run/secrets/headgate}
            - {name: data, mountPath: /var/lib/headgate}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: config, configMap: {name: headgate}}
        - {name: secrets, secret: {secretName: headgate}}
        - {name: data, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: headgate
spec:
  selector: {app: headgate}
  ports:
    - {name: proxy, port: 8080, targetPort: proxy}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: headgate
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: headgate}
