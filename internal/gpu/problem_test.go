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
