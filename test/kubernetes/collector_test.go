// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build kubernetes

package kubernetes

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

const (
	wholeGPU  = "nvidia.com/gpu"
	sharedGPU = "nvidia.com/gpu.shared"
	// busyShare is the load on GPU 0.
	busyShare = 0.6
	watchPods = "kubernetes: {watch_pods: true, pod_labels: [team]}"
)

// simulateGPUs lays out two GPUs, beside the real kubelet's folders, which are mounted as a hostPath volume is.
func simulateGPUs(t *testing.T) *harness.Run {
	t.Helper()
	theNode(t)
	run := harness.New(t, sim.Scenario{Name: nodeName, GPUs: []sim.GPU{{Model: "h100", Load: sim.Load{Share: busyShare}}, {Model: "h100"}}})
	for _, source := range []string{podResourcesDir, "/var/log/pods", "/var/log/containers"} {
		target := filepath.Join(run.Root, source)
		require.NoError(t, os.MkdirAll(target, 0o755))
		require.NoError(t, unix.Mount(source, target, "", unix.MS_BIND, ""))
		t.Cleanup(func() { assert.NoError(t, unix.Unmount(target, unix.MNT_DETACH)) })
		require.NoError(t, unix.Mount("", target, "", unix.MS_BIND|unix.MS_REMOUNT|unix.MS_RDONLY, ""))
	}
	return run
}

// collectAs starts a collector that watches pods with these credentials.
func collectAs(run *harness.Run, account kubeconfig) {
	(&harness.Collector{Run: run, Environment: []string{"KUBECONFIG=" + string(account)}}).Start(watchPods)
}

// withAndWithoutWatch runs a test twice, since the pod's UID comes from the API server or else from its log folder.
func withAndWithoutWatch(t *testing.T, test func(t *testing.T, run *harness.Run)) {
	t.Run("kubelet alone", func(t *testing.T) {
		run := simulateGPUs(t)
		run.Collector("")
		test(t, run)
	})
	t.Run("watching pods", func(t *testing.T) {
		run := simulateGPUs(t)
		collectAs(run, shippedAccount(t))
		test(t, run)
	})
}

// untilHeld returns the first scrape in which the pod has a share of the GPU.
func untilHeld(run *harness.Run, p pod, gpu string) harness.Scrape {
	return run.Until(p.name+" holds "+gpu, func(s harness.Scrape) bool { return s.Has(p.on(gpu), ".workload.allocation.share") })
}

// workloads returns the ids of all workloads.
func workloads(s harness.Scrape) (ids []string) {
	for _, p := range s.Select("", ".workload.info") {
		ids = append(ids, p.ID)
	}
	return ids
}

// expectWorkload checks whose the workload is, and how it shares its GPU.
func expectWorkload(t *testing.T, s harness.Scrape, p pod, gpu, mode, provider string) {
	t.Helper()
	assert.True(t, s.Resources[p.on(gpu)].Has(p.identity()...), "%v lacks some of %v", s.Resources[p.on(gpu)], p.identity())
	assert.True(t, s.Is(1, p.on(gpu), ".workload.info", ".sharing.mode="+mode, ".sharing.provider="+provider),
		"%v is not %s by %s", s.Select(p.on(gpu), ".workload.info"), mode, provider)
}
