// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package replay answers NVML's calls from a recording.
//
// A collector does not ask at the times when the recording was made, or for the same lists. So a call gets the answer
// that was the latest at its time in the recording, and GPM windows and sample buffers are put together from those
// that were recorded. What was never recorded is not supported, and after the end the driver is not loaded.
package replay
