// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package kubelet learns which devices each container holds from the kubelet's PodResources API.
package kubelet
