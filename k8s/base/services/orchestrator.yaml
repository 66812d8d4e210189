apiVersion: apps/v1
kind: Deployment
metadata:
  name: orchestrator
  labels:
    app.kubernetes.io/component: service
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: orchestrator}
  template:
    metadata:
      labels: {app.kubernetes.io/name: orchestrator}
    spec:
      containers:
        - name: main
          command: [orchestrator]
          ports:
            - {name: http, containerPort: 8080}
          envFrom:
            - configMapRef: {name: settings}
            - secretRef: {name: orchestrator}
            - secretRef: {name: orchestrator-extra, optional: true}
          resources:
            requests: {cpu: 100m, memory: 64Mi}
            limits: {memory: 512Mi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: orchestrator
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: orchestrator}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: orchestrator
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: orchestrator}
---
apiVersion: v1
kind: Service
metadata:
  name: orchestrator
spec:
  selector: {app.kubernetes.io/name: orchestrator}
  ports:
    - {name: http, port: 8080, targetPort: http}
---
# A gRPC client keeps one connection, which a cluster IP pins to one replica. This name resolves to all of them.
apiVersion: v1
kind: Service
metadata:
  name: orchestrator-grpc
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: orchestrator}
  ports:
    - {name: grpc, port: 8080, targetPort: http, appProtocol: kubernetes.io/h2c}
