// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package sim

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const kernelLog = "dev/kmsg"

// XidLine is the driver's message for an Xid of the GPU at a position in the scenario.
func XidLine(gpu, code int, text string) string {
	return fmt.Sprintf("NVRM: Xid (PCI:%s): %d, %s", strings.TrimSuffix(kernelAddress(gpu), ".0"), code, text)
}

// Print adds messages to the kernel log, which is a plain file here.
func (n *Node) Print(messages ...string) error {
	path := filepath.Join(n.Root, kernelLog)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	var records strings.Builder
	for _, message := range messages {
		n.logged++
		fmt.Fprintf(&records, "4,%d,%d,-;%s\n", n.logged, time.Since(n.Booted()).Microseconds(), strings.ReplaceAll(message, "\n", `\x0a`))
	}
	_, err = file.WriteString(records.String())
	return errors.Join(err, file.Close())
}

// Reboot gives the node a new boot id and an empty kernel log. Its GPUs stay as they are.
func (n *Node) Reboot() error {
	n.boots++
	n.logged = 0
	if err := os.Remove(filepath.Join(n.Root, kernelLog)); err != nil {
		return err
	}
	return n.apply(monotonic())
}
