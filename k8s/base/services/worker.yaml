apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
  labels:
    app.kubernetes.io/component: service
    floorwalker/encoder: "true"
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: worker}
  template:
    metadata:
      labels: {app.kubernetes.io/name: worker}
    spec:
      containers:
        - name: main
          command: [worker]
          envFrom:
            - configMapRef: {name: settings}
            - secretRef: {name: worker}
            - secretRef: {name: worker-extra, optional: true}
          resources:
            requests: {cpu: 50m, memory: 320Mi}
            # Room for the process that reads an uploaded document.
            limits: {memory: 2Gi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: worker
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: worker}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: worker
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: worker}
