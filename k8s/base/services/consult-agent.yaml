apiVersion: apps/v1
kind: Deployment
metadata:
  name: consult-agent
  labels:
    app.kubernetes.io/component: service
    floorwalker/encoder: "true"
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: consult-agent}
  template:
    metadata:
      labels: {app.kubernetes.io/name: consult-agent}
    spec:
      containers:
        - name: main
          command: [consult-agent]
          envFrom:
            - configMapRef: {name: settings}
            - secretRef: {name: consult-agent}
            - secretRef: {name: consult-agent-extra, optional: true}
          resources:
            requests: {cpu: 150m, memory: 320Mi}
            limits: {memory: 1Gi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: consult-agent
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: consult-agent}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: consult-agent
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: consult-agent}
