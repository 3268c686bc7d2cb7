// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package huawei reads the xGPUs of Huawei's xGPU driver on plain Docker, from the variables that containers are
// started with. The driver's own files have no published format, so only the existence of their folder is used.
package huawei
