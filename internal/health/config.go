// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package health

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// Config changes what counts as a fault.
type Config struct {
	// IgnoreXids never affect health. They are still counted and reported.
	IgnoreXids []int `mapstructure:"ignore_xids"`
	// FatalXids fail a GPU, beside those that do by default.
	FatalXids []int `mapstructure:"fatal_xids"`
	// GracePeriod is how long a state that can pass by itself must last before it is a fault.
	GracePeriod time.Duration `mapstructure:"grace_period"`
	// IgnoreReasons are not looked for, and not reported.
	IgnoreReasons []string `mapstructure:"ignore_reasons"`
	// ExpectedGPUs is how many the driver must have. With 0, the PCI bus says.
	ExpectedGPUs int `mapstructure:"expected_gpus"`
	// KernelLog is under the root path. Empty turns it off.
	KernelLog string `mapstructure:"kernel_log"`
	// StatusFile is where the receiver writes the verdict. It is not under the root path.
	StatusFile string `mapstructure:"status_file"`
	// ClearFile clears the faults that no reading would, each time that it is touched. It is not under the root path.
	ClearFile string `mapstructure:"clear_file"`
}

// Ignores reports whether a reason is to be left out.
func (c *Config) Ignores(reason Reason) bool { return slices.Contains(c.IgnoreReasons, string(reason)) }

// Reasons lists all reasons.
func Reasons() []string {
	var reasons []string
	for i := range checks {
		reasons = append(reasons, string(checks[i].reason))
	}
	for _, c := range nodeChecks {
		reasons = append(reasons, string(c.reason))
	}
	return append(reasons, string(fatalSXid))
}

// Check reports every fault at once.
func (c *Config) Check() error {
	var errs []error
	check := func(key string, codes []int) {
		for _, code := range codes {
			if code < 1 || code > gpu.UnknownXid {
				errs = append(errs, fmt.Errorf("health.%s: %d is not an Xid from 1 to %d", key, code, gpu.UnknownXid))
			}
		}
	}
	check("ignore_xids", c.IgnoreXids)
	check("fatal_xids", c.FatalXids)
	for _, code := range c.FatalXids {
		if slices.Contains(c.IgnoreXids, code) {
			errs = append(errs, fmt.Errorf("health.fatal_xids: %d is in health.ignore_xids too. Keep it in one of them", code))
		}
	}
	if c.GracePeriod < 0 || c.GracePeriod > 0 && c.GracePeriod < time.Millisecond { // A bare number is read as nanoseconds.
		errs = append(errs, fmt.Errorf("health.grace_period: %q is not a duration such as 5m", c.GracePeriod))
	}
	if c.ExpectedGPUs < 0 {
		errs = append(errs, fmt.Errorf("health.expected_gpus: %d is not a number of GPUs, or 0 for what the PCI bus shows", c.ExpectedGPUs))
	}
	for _, reason := range c.IgnoreReasons {
		if !slices.Contains(Reasons(), reason) {
			errs = append(errs, fmt.Errorf("health.ignore_reasons: %.100q is not one of %s", reason, strings.Join(Reasons(), ", ")))
		}
	}
	return errors.Join(errs...)
}
