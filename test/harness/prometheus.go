// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package harness

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/fixture"
)

// StartPrometheus runs a real one, which takes OTLP, until the test ends. It returns the address.
func StartPrometheus(t *testing.T, config string) string {
	address := FreeAddress(t)
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "prometheus.yml"), []byte(config), 0o600))
	cmd := exec.CommandContext(t.Context(), fixture.Built(t, "tools/prometheus"), "--web.enable-otlp-receiver", "--web.listen-address="+address, "--log.level=warn")
	cmd.Dir = dir
	cmd.Stderr = t.Output()
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // The test's context has killed it.
	require.Eventually(t, func() bool {
		status, _ := Get("http://" + address + "/-/ready")
		return status == http.StatusOK
	}, Timeout, 100*time.Millisecond)
	return address
}
