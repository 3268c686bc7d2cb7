// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package recording_test

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/otel-gpu/nvidiagpureceiver/internal/source/nvml"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source/recording"
)

const realUUID = "GPU-6b1f30c7-52a4-4d0e-9c11-0a7be3f1d2aa"

func written(t *testing.T) string {
	var file bytes.Buffer
	w := recording.NewWriter(&file)
	for _, e := range []recording.Entry{
		{Call: nvml.Call{Function: nvml.GetUUID, Handle: nvml.GPUAt(0)}, Answer: nvml.Answer{Text: realUUID}},
		{Call: nvml.Call{Function: nvml.GetSerial, Handle: nvml.GPUAt(0)}, Answer: nvml.Answer{Text: "1654123"}},
		{Call: nvml.Call{Function: nvml.GpmMetricsGet}, Answer: nvml.Answer{Metrics: []nvml.Metric{{ID: 2, Value: nvml.Float(math.Inf(1))}}}},
		{At: 2, Took: 5, Call: nvml.Call{Function: nvml.GetPowerUsage, Handle: nvml.GPUAt(0)}, Outcome: recording.Hung},
	} {
		w.Add(e)
	}
	_, err := w.Close()
	require.NoError(t, err)
	return file.String()
}

func load(t *testing.T, text string) (*recording.Recording, error) {
	path := filepath.Join(t.TempDir(), "gpu.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return recording.Load(path)
}

func TestRecordingKeepsRawAnswersAndNothingThatIdentifiesACard(t *testing.T) {
	text := written(t)
	assert.NotContains(t, text, realUUID[4:12])
	assert.NotContains(t, text, "1654123")
	r, err := load(t, text)
	require.NoError(t, err)
	assert.Equal(t, "GPU-00000000-0000-4000-8000-000000000000", r.Entries[0].Text)
	assert.Equal(t, nvml.Float(math.Inf(1)), r.Entries[2].Metrics[0].Value)
	assert.Equal(t, recording.Hung, r.Entries[3].Outcome)
	assert.NotEqual(t, nvml.Success, r.Entries[3].Return)
}

func TestFileAsPeoplePassItOnGivesTheSameRecording(t *testing.T) {
	text := written(t)
	want, err := load(t, text)
	require.NoError(t, err)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	for _, form := range []string{"\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n"), strings.TrimSpace(text), "\n" + text + "\n\n", wide} {
		got, err := load(t, form)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestFileThatIsCutOffAnywhereSaysSo(t *testing.T) {
	text := written(t)
	for length := 1; length < len(text)-1; length++ {
		_, err := load(t, text[:length])
		require.ErrorContains(t, err, "is cut off", text[:length])
	}
}

func TestWrongFileNamesItsCause(t *testing.T) {
	text := written(t)
	lines := strings.SplitAfter(text, "\n")
	for file, want := range map[string]string{
		"":                         "is empty",
		"time_s,gpu_util_pct\n":    "is not a recording",
		`{"format":"other"}`:       "is not a recording",
		"\x1f\x8b\x08\x00\x00":     "unpack it",
		text + text:                "Keep one recording in a file",
		lines[0] + lines[5]:        "has 0 calls, and its last line says 4",
		lines[0] + "oops\n" + text: "is damaged at line 2",
		strings.Replace(text, `"version":1`, `"version":2`, 1): "has format version 2, and this release reads up to 1",
	} {
		_, err := load(t, file)
		assert.ErrorContains(t, err, want)
	}
}
