// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package flexai reads the xGPUs of Flex:ai from the files that its device plugin writes for each container.
package flexai
