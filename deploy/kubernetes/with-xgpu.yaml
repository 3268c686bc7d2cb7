# The cache files of HAMi, and of Volcano from 1.12. For older Volcano use /tmp/vgpu, and for Flex:ai /etc/xpu.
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
          volumeMounts: [{name: vgpu, mountPath: /usr/local/vgpu, readOnly: true}]
      volumes: [{name: vgpu, hostPath: {path: /usr/local/vgpu, type: DirectoryOrCreate}}]
