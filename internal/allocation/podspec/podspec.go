// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package podspec

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation/huawei"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/kube"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// Options say how pods are read.
type Options struct {
	// Labels are the keys of the labels to keep.
	Labels []string
	// VolcanoMemoryFactor is the MiB in one unit of Volcano's annotation.
	VolcanoMemoryFactor int
	// SystemNamespaces are those whose pods may hold a GPU for others.
	SystemNamespaces []string
	// Proc shows whether the node has Huawei's driver.
	Proc workload.Proc
}

// Provider reads the pods of a node.
type Provider struct {
	node  string
	proc  workload.Proc
	watch podWatch
}

// podWatch is a kube.PodWatch.
type podWatch interface {
	Pods(ctx context.Context) ([]*pod, error)
	Close()
}

// Start begins to watch the pods of a node.
func Start(node string, options Options) *Provider {
	return &Provider{node: node, proc: options.Proc, watch: kube.WatchPods(node, options.read)}
}

// Name implements allocation.Provider.
func (*Provider) Name() string { return "kube-apiserver" }

// Origin implements allocation.Provider.
func (*Provider) Origin() string { return "the API server" }

// Read implements allocation.Provider.
func (p *Provider) Read(ctx context.Context) (allocation.Report, error) {
	pods, err := p.watch.Pods(ctx)
	if err != nil {
		return allocation.Report{}, err
	}
	if len(pods) == 0 {
		problem := gpu.Problem{
			Subject: "pod watch",
			Cause:   fmt.Sprintf("The API server has no pod on a node called %q", p.node),
			Remedy:  "If that is not this node's name, set node_name or $K8S_NODE_NAME",
		}
		return allocation.Report{Problems: []gpu.Problem{problem}}, nil
	}
	report := reportOn(pods)
	isFraction := func(c allocation.Claim) bool { return c.Grain > 0 }
	if slices.ContainsFunc(report.Claims, isFraction) && !huawei.HasDriver(p.proc) {
		dropCCELimits(report.Claims)
	}
	return report, nil
}

func reportOn(pods []*pod) allocation.Report {
	report := allocation.Report{Active: make(map[workload.PodName]bool, len(pods)), Folders: map[string]string{}}
	// A fraction's GPU is written on another pod, its group's reservation.
	reservedGPUs := map[string]string{}
	for _, p := range pods {
		if p.reservation.uuid != "" {
			reservedGPUs[p.reservation.group] = p.reservation.uuid
		}
	}
	for _, p := range pods {
		report.Known = append(report.Known, p.containers...)
		if p.finished {
			continue
		}
		report.Active[p.name] = true
		report.Claims = append(report.Claims, p.claims...)
		maps.Copy(report.Folders, p.folders)
		for i := range p.fractions {
			report.Claims = append(report.Claims, p.fractions[i].claims(reservedGPUs)...)
		}
	}
	return report
}

// Close ends the watch.
func (p *Provider) Close() error {
	p.watch.Close()
	return nil
}
