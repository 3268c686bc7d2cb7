// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package environ

import (
	"bytes"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/host"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

const (
	maxEnvironment = 8 << 20
	maxValue       = 4096
)

// Reader reads a fixed list of variables.
type Reader struct {
	Proc      workload.Proc
	Variables []string
	// denied says that the last environment could not be read for lack of a permission.
	denied bool
}

// Read returns those that a process was started with.
func (r *Reader) Read(pid int) map[string]string {
	environment, err := host.ReadFile(r.Proc.Path(pid, "environ"), maxEnvironment)
	r.denied = errors.Is(err, fs.ErrPermission)
	defer clear(environment) // It may hold secrets.
	return pick(environment, r.Variables)
}

// Problems says whether environments may not be read.
func (r *Reader) Problems() []gpu.Problem {
	if !r.denied {
		return nil
	}
	return []gpu.Problem{{
		Subject: "environments",
		Cause:   "read_environ is on, but the collector may not read /proc/PID/environ, so idle holders are not seen",
		Remedy:  "Give it CAP_SYS_PTRACE and CAP_DAC_READ_SEARCH",
	}}
}

// pick copies the named variables. Where one comes twice, the first that has a usable value counts.
func pick(environment []byte, names []string) map[string]string {
	picked := map[string]string{}
	for entry := range bytes.SplitSeq(environment, []byte{0}) {
		name, value, _ := bytes.Cut(entry, []byte("="))
		at := slices.IndexFunc(names, func(wanted string) bool { return wanted == string(name) })
		if at < 0 || len(value) > maxValue {
			continue
		}
		if picked[names[at]] == "" {
			picked[names[at]] = strings.ToValidUTF8(string(value), "?")
		}
	}
	return picked
}
