// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package harness

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/stretchr/testify/require"
)

// SMI installs a shell script as the node's nvidia-smi, and returns its folder, whose name would trouble a shell.
// The script finds the scenario's XML in $XML.
func (r *Run) SMI(script string) string {
	r.t.Helper()
	r.Write("bin $(x)/report.xml", r.Scenario.XML())
	path := filepath.Join(r.Root, "bin $(x)/nvidia-smi")
	text := "#!/bin/sh\ncd \"$(dirname \"$0\")\"\necho \"$*\" >>runs\nXML=report.xml\n" + script + "\n"
	// A file that a forked child still has open for writing cannot be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	require.NoError(r.t, os.WriteFile(path+".new", []byte(text), 0o755))
	require.NoError(r.t, os.Rename(path+".new", path))
	return filepath.Dir(path)
}

// SMIRuns returns the arguments of each run of that script.
func (r *Run) SMIRuns() []string {
	data, _ := os.ReadFile(filepath.Join(r.Root, "bin $(x)/runs")) // There may have been none.
	return strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' })
}
