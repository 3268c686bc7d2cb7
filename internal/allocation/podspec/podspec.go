// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package podspec

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// firstListPatience is how long a read waits for the first list before it reports why there is none.
const firstListPatience = 3 * time.Second

// Options say how pods are read.
type Options struct {
	// Labels are the keys of the labels to keep.
	Labels []string
	// VolcanoMemoryFactor is the MiB in one unit of Volcano's annotation.
	VolcanoMemoryFactor int
}

// Provider holds one watch on the pods of a node.
type Provider struct {
	node    string
	store   *store
	cancel  context.CancelFunc
	stopped chan struct{}
}

// Start begins to watch, with $KUBECONFIG if it is set and otherwise as the collector's pod.
func Start(node string, options Options) *Provider {
	ctx, cancel := context.WithCancel(context.Background())
	p := &Provider{node: node, store: newStore(options), cancel: cancel, stopped: make(chan struct{})}
	go p.watch(ctx)
	return p
}

// Name implements allocation.Provider.
func (*Provider) Name() string { return "kube-apiserver" }

// Origin implements allocation.Provider.
func (*Provider) Origin() string { return "the API server" }

// Read implements allocation.Provider.
func (p *Provider) Read(ctx context.Context) (allocation.Report, error) {
	s := p.store
	select {
	case <-s.settled:
	case <-time.After(firstListPatience):
	case <-ctx.Done():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err != nil {
		return allocation.Report{}, explain(s.err)
	}
	if s.pods == nil {
		return allocation.Report{}, errors.New("it does not answer")
	}
	if len(s.pods) == 0 {
		return allocation.Report{Problems: []gpu.Problem{gpu.Warn("pod watch", fmt.Sprintf(
			"The API server has no pod on a node called %q. If that is not this node's name, set node_name or $K8S_NODE_NAME.", p.node))}}, nil
	}
	var pods []*pod
	for _, uid := range slices.Sorted(maps.Keys(s.pods)) {
		pods = append(pods, s.pods[uid])
	}
	return reportOn(pods), nil
}

func reportOn(pods []*pod) allocation.Report {
	report := allocation.Report{Active: make(map[workload.PodName]bool, len(pods))}
	cards := map[string]string{}
	for _, p := range pods {
		if p.reservation.uuid != "" {
			cards[p.reservation.group] = p.reservation.uuid
		}
	}
	for _, p := range pods {
		if report.Known = append(report.Known, p.containers...); p.finished {
			continue
		}
		report.Active[p.name] = true
		report.Claims = append(report.Claims, p.claims...)
		if p.fraction != nil {
			report.Claims = append(report.Claims, p.fraction.claims(cards)...)
		}
	}
	return report
}

// Close ends the watch.
func (p *Provider) Close() error {
	p.cancel()
	// A credential plugin that hangs cannot be interrupted.
	select {
	case <-p.stopped:
	case <-time.After(300 * time.Millisecond):
	}
	return nil
}
