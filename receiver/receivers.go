// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package receiver

import (
	"maps"
	"slices"
	"sync"

	otelreceiver "go.opentelemetry.io/collector/receiver"
)

// Receivers makes receivers. The metrics and logs receivers of one Config share one NVML worker.
// Its zero value is ready for use.
type Receivers struct {
	mu    sync.Mutex
	nodes map[*Config]*sharedNode
}

// join returns the node of a configuration, and the function by which its receiver leaves it.
func (rs *Receivers) join(settings otelreceiver.Settings, cfg *Config) (shared *sharedNode, leave func()) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if rs.nodes == nil {
		rs.nodes = map[*Config]*sharedNode{}
	}
	shared = rs.nodes[cfg]
	if shared == nil {
		shared = newSharedNode(settings, cfg)
		rs.nodes[cfg] = shared
	}
	shared.users++
	return shared, sync.OnceFunc(func() {
		if last := rs.remove(shared); last {
			shared.close()
		}
	})
}

// remove takes one user off a node, and reports whether that was its last.
func (rs *Receivers) remove(shared *sharedNode) bool {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	shared.users--
	if shared.users > 0 {
		return false
	}
	delete(rs.nodes, shared.cfg)
	return true
}

// splitsNode reports whether another metrics receiver reads other GPUs of the same node.
func (rs *Receivers) splitsNode(own *Config) bool {
	rs.mu.Lock()
	all := slices.Collect(maps.Values(rs.nodes))
	rs.mu.Unlock()

	for _, other := range all {
		sameNode := other.cfg.ClusterName == own.ClusterName && other.cfg.Node.NameOfNode() == own.Node.NameOfNode()
		if other.hasMetrics && sameNode && !other.cfg.Node.SameGPUs(&own.Node) {
			return true
		}
	}
	return false
}
