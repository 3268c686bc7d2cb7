// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package gpu_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

func TestExplainedProblemKeepsTheRemedyOfItsCause(t *testing.T) {
	cause := gpu.Problem{Cause: "the socket is closed", Remedy: "Open it"}
	explained := gpu.Explain("kubelet", "Nothing is read", cause).WithRemedy("The receiver keeps trying")
	assert.EqualError(t, explained, "Nothing is read: the socket is closed. Open it. The receiver keeps trying.")
	assert.EqualError(t, gpu.Explain("kubelet", "Nothing is read", errors.New("EOF")), "Nothing is read: EOF.")
}

func TestNameWithALineBreakForgesNoLogLine(t *testing.T) {
	p := gpu.Problem{Cause: "a\n2026-01-01\terror\x1b[2J\u2028.cache is a link"}
	assert.Equal(t, `a\n2026-01-01\terror\x1b[2J\u2028.cache is a link.`, p.Error())
}
