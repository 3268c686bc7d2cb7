// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package kube watches the pods of this node on the API server, and gets their ResourceClaims.
//
// A PodWatch does not interpret pods. Its user gives it a function that takes what is needed from each, so that full
// pods, which can be large, are not retained.
package kube
