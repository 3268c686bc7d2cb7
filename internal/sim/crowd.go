// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package sim

import "fmt"

// Crowd is a node with eight H100s, whose containers each have a HAMi xGPU and one process. The first containers
// keep the GPUs half busy.
func Crowd(containers int) Scenario {
	const gpus = 8
	s := Scenario{Name: "node", Kubelet: Kubelet{IDs: "hami"}}
	for range gpus {
		s.GPUs = append(s.GPUs, GPU{Model: "h100"})
	}
	for n := range containers {
		w := Tenant(n, n%gpus)
		if n < 10*gpus {
			w.Processes[0].Load.Share = 0.05
		}
		s.Workloads = append(s.Workloads, w)
	}
	return s
}

// Tenant is the nth container with an xGPU and an idle process.
func Tenant(n, gpu int) Workload {
	return Workload{
		Namespace: fmt.Sprint("team-", n%10),
		Pod:       fmt.Sprintf("inference-5d9c7b8f6-%05d", n),
		Container: "server",
		Holds:     []Hold{{GPU: gpu}},
		Slices:    []Slice{{GPU: gpu, MemoryMiB: 400, Cores: 10}},
		Processes: []Process{{PID: 1000 + n, GPU: gpu, MemoryMiB: 200}},
	}
}
