// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package workload says who a process belongs to: a container, a pod, a batch job or the host.
//
// Resolver, PodLogs and NameService read the host. What they return is plain data: Owners, a Directory and UserNames.
package workload
