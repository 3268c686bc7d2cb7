# For kubernetes.watch_pods. Everything else comes from the node, and needs no access to the API server.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: otelcol-gpu
  namespace: gpu-monitoring
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: otelcol-gpu
rules:
  # Each collector asks only for its own node's pods, but RBAC cannot limit a rule to a node.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch]
  # For kubernetes.read_claims:
  # - {apiGroups: [resource.k8s.io], resources: [resourceclaims], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: otelcol-gpu
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: otelcol-gpu
subjects:
  - kind: ServiceAccount
    name: otelcol-gpu
    namespace: gpu-monitoring
