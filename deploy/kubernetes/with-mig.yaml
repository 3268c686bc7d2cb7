# A GPU that is split by MIG shows its instances and counters only to holders of the MIG monitor capability,
# which NVIDIA's runtime grants only to containers with SYS_ADMIN.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: otelcol-gpu
  namespace: gpu-monitoring
spec:
  template:
    spec:
      containers:
        - name: collector
          env: [{name: NVIDIA_MIG_MONITOR_DEVICES, value: all}]
          securityContext:
            allowPrivilegeEscalation: true
            capabilities: {add: [SYSLOG, SYS_ADMIN]}
