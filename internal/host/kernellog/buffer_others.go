// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build !linux

package kernellog

import "errors"

func readKernelBuffer([]byte) (int, error) { return 0, errors.ErrUnsupported }
