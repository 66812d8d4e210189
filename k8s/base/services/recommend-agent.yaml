apiVersion: apps/v1
kind: Deployment
metadata:
  name: recommend-agent
  labels:
    app.kubernetes.io/component: service
    floorwalker/encoder: "true"
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: recommend-agent}
  template:
    metadata:
      labels: {app.kubernetes.io/name: recommend-agent}
    spec:
      containers:
        - name: main
          command: [recommend-agent]
          envFrom:
            - configMapRef: {name: settings}
            - secretRef: {name: recommend-agent}
            - secretRef: {name: recommend-agent-extra, optional: true}
          resources:
            requests: {cpu: 50m, memory: 320Mi}
            limits: {memory: 1Gi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: recommend-agent
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: recommend-agent}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: recommend-agent
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: recommend-agent}
