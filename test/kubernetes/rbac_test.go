// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build kubernetes

package kubernetes

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/fixture"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

const collectorNamespace = "gpu-monitoring"

func shippedAccount(t *testing.T) kubeconfig {
	t.Helper()
	cluster.namespace(t, collectorNamespace)
	cluster.kubectl(t, "apply", "--filename="+fixture.Path(t, "deploy/kubernetes/rbac.yaml"))
	return cluster.account(t, collectorNamespace, "otelcol-gpu")
}

// unboundAccount has only the rights that every account has.
func unboundAccount(t *testing.T) kubeconfig {
	t.Helper()
	cluster.namespace(t, collectorNamespace)
	return cluster.account(t, collectorNamespace, "default")
}

func TestShippedAccountMayOnlyListAndWatchPods(t *testing.T) {
	account := shippedAccount(t)
	rules := func(account kubeconfig) map[string]bool {
		table, err := account.try("", "auth", "can-i", "--list", "--no-headers", "--namespace="+collectorNamespace)
		require.NoError(t, err)
		rows := map[string]bool{}
		for row := range strings.Lines(table) {
			rows[strings.Join(strings.Fields(row), " ")] = true
		}
		return rows
	}
	granted := rules(account)
	for rule := range rules(unboundAccount(t)) {
		delete(granted, rule)
	}
	assert.Equal(t, map[string]bool{"pods [] [] [list watch]": true}, granted)

	_, err := account.try("", "get", "pods", "--all-namespaces")
	assert.NoError(t, err)
	// Authorization comes before the look-up, so these objects need not exist.
	for command, refusal := range map[string]string{
		"get secrets":             `cannot list resource "secrets"`,
		"get secret any":          `cannot get resource "secrets"`,
		"run any --image=any":     `cannot create resource "pods"`,
		"delete pod any":          `cannot delete resource "pods"`,
		"replace --filename=-":    `cannot update resource "pods"`,
		"apply --server-side -f-": `cannot patch resource "pods"`,
	} {
		// With a version, replace does not read the pod first.
		const manifest = `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "any", "resourceVersion": "1"}}`
		_, err := account.try(manifest, append(strings.Fields(command), "--namespace="+collectorNamespace)...)
		assert.ErrorContains(t, err, refusal)
	}
}

func TestForbiddenWatchIsLoggedAndTheRestStillComes(t *testing.T) {
	run := simulateGPUs(t)
	gpu := run.GPU(0)
	offer(t, wholeGPU, gpu)
	trainer := pod{name: "trainer", limits: map[string]int{wholeGPU: 1}, labels: map[string]string{"team": "vision"}}.run(t)
	collectAs(run, unboundAccount(t))

	run.Until("the refusal is logged", func(harness.Scrape) bool { return run.Logged("forbidden") > 0 })
	assert.Regexp(t, `\twarn\t.*forbidden`, run.Log())
	s := run.Settled()
	expectWorkload(t, s, trainer, gpu, "exclusive", "kubelet")
	assert.NotContains(t, s.Resources[trainer.on(gpu)], "k8s.pod.label.team")
	s.Expect(1, gpu, ".allocation.share")
	assert.Positive(t, s.Value(gpu, "hw.gpu.memory.limit"))
}
