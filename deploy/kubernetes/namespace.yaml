apiVersion: v1
kind: Namespace
metadata:
  name: gpu-monitoring
  labels:
    # The baseline level forbids hostPID and hostPath.
    pod-security.kubernetes.io/enforce: privileged
