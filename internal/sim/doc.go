// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package sim simulates a GPU node for tests, benchmarks and the demo: a stand-in libnvidia-ml.so.1, written in C
// against NVIDIA's header, and the host files that go with it. It is never linked into the collector.
package sim
