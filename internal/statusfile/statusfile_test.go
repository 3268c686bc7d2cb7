// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package statusfile_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/decide"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/statusfile"
)

var noon = time.Date(2026, 1, 2, 12, 0, 0, 0, time.UTC)

func healthy(interval time.Duration) *statusfile.Status {
	return statusfile.Of(&decide.Snapshot{Time: noon, Verdict: decide.Verdict{State: gpu.Healthy}}, interval)
}

func TestFileStandsForFourIntervalsAndAMinuteAtLeast(t *testing.T) {
	for interval, life := range map[time.Duration]time.Duration{time.Second: time.Minute, time.Minute: 4 * time.Minute} {
		path := filepath.Join(t.TempDir(), "new folder/health.json")
		require.Empty(t, statusfile.NewWriter(path).Write(t.Context(), healthy(interval)))

		status, err := statusfile.Read(path, noon.Add(life))
		require.NoError(t, err)
		assert.Equal(t, healthy(interval), status)
		_, err = statusfile.Read(path, noon.Add(life+time.Second))
		assert.ErrorContains(t, err, "is stale: the collector last wrote it at 2026-01-02T12:00:00Z")
		_, err = statusfile.Read(path, noon.Add(-time.Hour))
		assert.ErrorContains(t, err, "from the future")
	}
}

func TestFileThatIsNoStatusIsRefused(t *testing.T) {
	for content, want := range map[string]string{
		``:   "is not a status file",
		`{}`: "is not a status file",
		`{"version": 1, "state": "fine", "stale_at": "2099-01-01T00:00:00Z"}`: "is not a status file",
		`{"version": 1, "state": "ok"}`:                                       "is stale",
		`{"version": 2, "state": "ok", "stale_at": "2099-01-01T00:00:00Z"}`:   "is of version 2",
	} {
		path := filepath.Join(t.TempDir(), "health.json")
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		_, err := statusfile.Read(path, noon)
		assert.ErrorContains(t, err, want, content)
	}
}

func TestWriteThatFailsSaysTheSameEachTimeAndLeavesNothingBehind(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "taken")
	require.NoError(t, os.Mkdir(path, 0o755))
	w := statusfile.NewWriter(path)
	problems := w.Write(t.Context(), healthy(time.Second))
	require.Len(t, problems, 1)
	assert.Equal(t, problems, w.Write(t.Context(), healthy(time.Second)))
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.Len(t, entries, 1)
}
