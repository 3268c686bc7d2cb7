// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/decide"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/health"
	"github.com/otel-gpu/nvidiagpureceiver/internal/statusfile"
)

func runCheck(t *testing.T, arguments ...string) (status int, line string) {
	var out bytes.Buffer
	status = run(t.Context(), append([]string{"check"}, arguments...), &out, &out)
	assert.Equal(t, 1, strings.Count(out.String(), "\n"), out.String())
	return status, strings.TrimSpace(out.String())
}

func fileWith(t *testing.T, at time.Time, verdict decide.Verdict) string {
	path := filepath.Join(t.TempDir(), "health.json")
	require.Empty(t, statusfile.NewWriter(path).Write(t.Context(), statusfile.Of(&decide.Snapshot{Time: at, Verdict: verdict}, time.Second)))
	return path
}

func TestCheckJudgesTheFile(t *testing.T) {
	t.Parallel()
	second := gpu.Some(gpu.Device{Index: 1, BusID: "00000000:1B:00.0"})
	xid := decide.Fault{Issue: health.Issue{Reason: "fatal_xid", State: gpu.Failed, Active: true}, Device: second}
	hot := decide.Fault{Issue: health.Issue{Reason: "thermal_slowdown", State: gpu.Degraded, Active: true}, Device: second}
	warm := decide.Fault{Issue: health.Issue{Reason: "thermal_slowdown", State: gpu.Degraded, Pending: true}, Device: second}
	missing := decide.Fault{Issue: health.Issue{Reason: health.GPUMissing, State: gpu.Failed, Pending: true}}

	for _, c := range []struct {
		verdict      decide.Verdict
		line         string
		want, strict int
	}{
		{decide.Verdict{State: gpu.Healthy}, "ok", 0, 0},
		{decide.Verdict{State: gpu.Healthy, Faults: []decide.Fault{warm}}, "ok", 0, 2},
		{decide.Verdict{State: gpu.Degraded, Faults: []decide.Fault{hot}}, "degraded: thermal_slowdown on GPU 1 (0000:1b:00.0)", 0, 1},
		{decide.Verdict{State: gpu.Failed, Faults: []decide.Fault{hot, xid}}, "failed: fatal_xid on GPU 1 (0000:1b:00.0)", 1, 1},
		{decide.Verdict{State: gpu.Unknown, Doubt: "no GPU is read"}, "unknown: no GPU is read", 2, 2},
		{decide.Verdict{State: gpu.Unknown, Doubt: "GPU 0 is asleep", Faults: []decide.Fault{hot}}, "unknown: GPU 0 is asleep", 2, 1},
		{
			decide.Verdict{State: gpu.Healthy, Faults: []decide.Fault{missing}, Missing: []string{"0000:1c:00.0"}},
			"unknown: within the grace period for gpu_missing (0000:1c:00.0)", 2, 2,
		},
	} {
		path := fileWith(t, time.Now(), c.verdict)
		status, line := runCheck(t, "--status-file", path)
		assert.Equal(t, c.line, line)
		assert.Equal(t, c.want, status, c.line)
		status, _ = runCheck(t, "--strict", "--status-file", path)
		assert.Equal(t, c.strict, status, c.line)
	}
}

func TestCheckThatCannotTellIsUnknown(t *testing.T) {
	t.Parallel()
	anHourAgo := time.Now().Add(-time.Hour)
	for want, arguments := range map[string][]string{
		"is stale":           {"--status-file", fileWith(t, anHourAgo, decide.Verdict{State: gpu.Failed})},
		"last wrote it":      {"--status-file", fileWith(t, anHourAgo, decide.Verdict{State: gpu.Healthy})},
		"no such file":       {"--status-file", filepath.Join(t.TempDir(), "none\nsuch")},
		"not a regular file": {"--status-file", t.TempDir()},
		"it names no file":   {"--status-file="},
		"needs an argument":  {"--status-file"},
		"not defined: -lax":  {"--lax"},
		"is not a flag":      {"health.json"},
		`"dcgm" is not one`:  {"--config", "yaml:receivers::nvidia_gpu: {source: dcgm, root_path: here}"},
	} {
		status, line := runCheck(t, arguments...)
		assert.Equal(t, 2, status, line)
		assert.Regexp(t, "^unknown: .*"+want, line)
	}
}
