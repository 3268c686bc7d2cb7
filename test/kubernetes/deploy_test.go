// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build kubernetes

package kubernetes

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gpu/nvidiagpureceiver/internal/fixture"
)

func TestShippedManifestsAndPatchesAreAccepted(t *testing.T) {
	cluster.kubectl(t, "apply", "--validate=strict", "--warnings-as-errors", "--kustomize="+fixture.Path(t, "deploy"))
	daemonSet := func(verb string, arguments ...string) string {
		return cluster.kubectl(t, append([]string{verb, "daemonset/otelcol-gpu", "--namespace=" + collectorNamespace}, arguments...)...)
	}
	config := daemonSet("get", "--output=jsonpath={.spec.template.spec.volumes[0].configMap.name}")
	assert.Contains(t, cluster.kubectl(t, "get", "configmap", config, "--namespace="+collectorNamespace, `--output=jsonpath={.data.kubernetes\.yaml}`), "watch_pods")

	for patch, want := range map[string]string{"with-xgpu": "/usr/local/vgpu", "with-mig": "SYS_ADMIN"} {
		patched := daemonSet("patch", "--dry-run=server", "--output=yaml", "--patch-file="+fixture.Path(t, "deploy/kubernetes/"+patch+".yaml"))
		assert.Contains(t, patched, want)
		assert.Contains(t, patched, "/var/log/pods")
	}
}
