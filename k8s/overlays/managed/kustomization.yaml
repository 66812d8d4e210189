# Your shop, on servers that someone else runs, reached over TLS.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: floorwalker
resources:
  - ../../base
  - network.yaml
components:
  - ../../components/shared-cache
# Your settings go here.
configMapGenerator:
  - name: settings
    behavior: merge
    literals:
      - FLOORWALKER_PUBLIC_URL=https://help.shop.example
      # 1 if NATS is a single node, which refuses more.
      - FLOORWALKER_NATS_REPLICAS=3
      - FLOORWALKER_REDIS_CLUSTER=false
patches:
  - path: authorities.yaml
    target: {kind: Deployment|Job}
# `floorwalker secrets` writes these files.
secretGenerator:
  - {name: migrate, envs: [secrets/migrate.env]}
  - {name: orchestrator, envs: [secrets/orchestrator.env]}
  - {name: worker, envs: [secrets/worker.env]}
  - {name: intent-agent, envs: [secrets/intent-agent.env]}
  - {name: recommend-agent, envs: [secrets/recommend-agent.env]}
  - {name: consult-agent, envs: [secrets/consult-agent.env]}
  - {name: trade-agent, envs: [secrets/trade-agent.env]}
  - {name: logistics-agent, envs: [secrets/logistics-agent.env]}
  - {name: after-sales-agent, envs: [secrets/after-sales-agent.env]}
