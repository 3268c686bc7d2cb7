// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build kubernetes

package kubernetes

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

const (
	podNamespace  = "research"
	containerName = "main"
)

// pod has one container, which sleeps.
type pod struct {
	name                string
	limits              map[string]int
	labels, annotations map[string]string
	uid                 string
}

// run returns once the container is running. The pod is deleted when the test ends.
func (p pod) run(t *testing.T) pod {
	t.Helper()
	text := func(value any) []byte {
		data, err := json.Marshal(value)
		require.NoError(t, err)
		return data
	}
	cluster.namespace(t, podNamespace)
	cluster.apply(t, fmt.Sprintf(`
apiVersion: v1
kind: Pod
metadata: {name: %s, namespace: %s, labels: %s, annotations: %s}
spec:
  nodeName: %s
  hostNetwork: true
  dnsPolicy: Default
  containers: [{name: %s, image: %q, imagePullPolicy: Never, resources: {limits: %s}}]
`, p.name, podNamespace, text(p.labels), text(p.annotations), nodeName, containerName, image, text(p.limits)))
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(p.kubectl(t, "describe"))
		}
		p.delete(t)
	})
	p.uid = p.kubectl(t, "wait", "--for=condition=Ready", "--timeout="+harness.Timeout.String(), "--output=jsonpath={.metadata.uid}")
	require.NotEmpty(t, p.uid)
	return p
}

func (p pod) kubectl(t *testing.T, verb string, arguments ...string) string {
	t.Helper()
	return cluster.kubectl(t, append([]string{verb, "pod", p.name, "--namespace=" + podNamespace}, arguments...)...)
}

// delete returns once the kubelet has stopped the pod and removed it from the API server.
func (p pod) delete(t *testing.T) {
	t.Helper()
	p.kubectl(t, "delete", "--ignore-not-found", "--timeout="+harness.Timeout.String())
}

// on is the id of the container's resource on a GPU.
func (p pod) on(gpu string) string { return gpu + "/pod/" + p.uid + "/" + containerName }

// identity is what the container's resource must say about it.
func (p pod) identity() []string {
	return []string{"k8s.namespace.name=" + podNamespace, "k8s.pod.name=" + p.name, "k8s.pod.uid=" + p.uid, "k8s.container.name=" + containerName}
}
