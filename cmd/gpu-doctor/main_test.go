// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMisuseIsExplained(t *testing.T) {
	t.Parallel()
	for want, arguments := range map[string][]string{
		`--output: "xml" is not one of`:       {"--output=xml"},
		"--duration needs --record":           {"--duration=5s"},
		"--record: open":                      {"--record", filepath.Join(os.TempDir(), "no/such/file")},
		"--record needs NVML":                 {"--record=x", "--config", "yaml:receivers::nvidia_gpu::source: nvidia_smi"},
		"goes after --config":                 {"collector.yaml"},
		"no such file":                        {"--config", filepath.Join(os.TempDir(), "no/such.yaml")},
		"has no nvidia_gpu receiver":          {"--config", "yaml:receivers::otlp: {}"},
		"not one of nvidia_gpu, nvidia_gpu/b": {"--config", "yaml:receivers: {nvidia_gpu: , nvidia_gpu/b: }"},
		`source: "dcgm" is not one of`:        {"--config", "yaml:receivers::nvidia_gpu::source: dcgm"},
	} {
		var errs bytes.Buffer
		assert.Equal(t, 2, run(t.Context(), arguments, t.Output(), &errs))
		assert.Contains(t, errs.String(), want)
	}
}
