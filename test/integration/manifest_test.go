// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build integration

package integration

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/fixture"
	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

func command(t *testing.T, dir string, environment []string, program string, arguments ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, arguments...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), environment...)
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return strings.TrimSpace(string(out))
}

// The receiver is fetched by git, as committed, with its public URL redirected to this checkout.
func TestManifestInTheREADMEBuildsAWorkingCollector(t *testing.T) {
	checkout := fixture.Path(t, ".")
	dir := t.TempDir()
	readme, err := os.ReadFile(filepath.Join(checkout, "README.md"))
	require.NoError(t, err)
	manifest := regexp.MustCompile("(?s)```yaml\n(# manifest.yaml\n.*?)```").FindSubmatch(readme)
	flags := regexp.MustCompile(`--config manifest.yaml --ldflags='(.*?)'`).FindSubmatch(readme)
	require.NotNil(t, manifest)
	require.NotNil(t, flags)

	bare := filepath.Join(dir, "origin.git")
	command(t, dir, nil, "git", "init", "--quiet", "--bare", "--initial-branch=main", bare)
	command(t, bare, nil, "git", "fetch", "--quiet", "--update-shallow", checkout, "HEAD:main")
	commit := command(t, bare, nil, "git", "rev-parse", "main")
	pinned := strings.Replace(string(manifest[1]), "nvidiagpureceiver main", "nvidiagpureceiver "+commit, 1)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "manifest.yaml"), []byte(pinned), 0o600))

	command(t, checkout, nil, "go", "build", "-modfile=internal/tools/go.mod", "-o", dir, "go.opentelemetry.io/collector/cmd/builder")
	command(t, dir, []string{
		"GOPRIVATE=github.com/otel-gpu", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://" + bare + ".insteadOf", "GIT_CONFIG_VALUE_0=https://github.com/otel-gpu/nvidiagpureceiver",
	}, "./builder", "--config", "manifest.yaml", "--ldflags="+string(flags[1]))

	run := harness.New(t, sim.Scenario{GPUs: []sim.GPU{{Model: "h100", Load: sim.Load{Share: 0.5}}}})
	collector := harness.Collector{Run: run, Program: filepath.Join(dir, "my-collector/my-collector")}
	collector.Start("").Settled().Expect(0.45, run.GPU(0), ".sm.utilization")
}
