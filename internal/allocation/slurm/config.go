// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package slurm

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/host"
)

// config is what gres.conf and slurm.conf say of this node's GPUs. Its zero value knows nothing.
type config struct {
	autoDetect string
	// minors holds those of the GPUs' device files, in Slurm's order. hasOtherFiles says that some are not a whole GPU's.
	minors        []int
	hasOtherFiles bool
	gpuCount      gpu.Num

	// shardsByMinor is for GPUs that have a count of their own. nodeShards are spread evenly over all.
	shardsByMinor map[int]float64
	nodeShards    gpu.Num
	hasMPS        bool
	// complete says that slurm.conf has a line for this node, so that a resource which it lacks is not in use.
	complete bool
	problem  *gpu.Problem
}

func readConfig(dir host.Path, node string) config {
	c := config{shardsByMinor: map[int]float64{}}
	nodeLines, nodeErr := readLines(dir, "slurm.conf", 0)
	c.addNodeLines(nodeLines, node)
	gresLines, gresErr := readLines(dir, "gres.conf", 0)
	c.addGresLines(gresLines, node)
	for _, err := range []error{nodeErr, gresErr} {
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return config{problem: new(gpu.Explain(configSubject, noConfig, err))}
		}
	}
	if !c.numbersByIndex() && !c.numbersByMinor() {
		cause := noConfig + ": " + dir.Join("gres.conf").String() + " has no AutoDetect and no GPU's File for " + node
		c.problem = &gpu.Problem{Subject: configSubject, Severity: gpu.Note, Cause: cause, Remedy: "Check slurm.conf_dir and node_name"}
	}
	return c
}

const (
	configSubject = "Slurm's configuration"
	noConfig      = "How Slurm numbers the GPUs is not known, so an idle job's GPUs may not be found"
)

// addNodeLines reads slurm.conf's Gres, a list of NAME[:TYPE]:COUNT.
func (c *config) addNodeLines(lines []line, node string) {
	var byDefault string
	for _, l := range lines {
		if strings.EqualFold(l["nodename"], "default") {
			byDefault = cmp.Or(l["gres"], byDefault)
		}
		if !lists(l["nodename"], node) && !lists(l["nodehostname"], node) {
			continue
		}
		c.complete = true
		for resource := range strings.SplitSeq(cmp.Or(l["gres"], byDefault), ",") {
			fields := strings.Split(strings.ToLower(resource), ":")
			count := countOf(fields[len(fields)-1])
			switch fields[0] {
			case "gpu":
				c.gpuCount = gpu.SumKnown(c.gpuCount, count.Or(gpu.Some(1.0)))
			case "shard":
				c.nodeShards = gpu.SumKnown(c.nodeShards, count)
			case "mps":
				c.hasMPS = true
			}
		}
	}
}

func (c *config) addGresLines(lines []line, node string) {
	var globalDetect, ownDetect string
	for _, l := range lines {
		nodes, isForSome := l["nodename"]
		switch {
		case !isForSome:
			globalDetect = cmp.Or(l["autodetect"], globalDetect)
		case lists(nodes, node):
			ownDetect = cmp.Or(l["autodetect"], ownDetect)
		default:
			continue
		}
		c.addResource(l)
	}
	c.autoDetect = strings.ToLower(cmp.Or(ownDetect, globalDetect))
}

func (c *config) addResource(l line) {
	minors, allAreGPUs := minorsOf(l["file"])
	count := countOf(l["count"])
	switch strings.ToLower(l["name"]) {
	case "gpu":
		c.minors = append(c.minors, minors...)
		c.hasOtherFiles = c.hasOtherFiles || !allAreGPUs || l["multiplefiles"] != ""
	case "shard":
		if len(minors) == 0 {
			c.nodeShards = count.Or(c.nodeShards)
		}
		for _, minor := range minors {
			c.shardsByMinor[minor] = count.V / float64(len(minors))
		}
	case "mps":
		c.hasMPS = true
	}
}

func countOf(text string) gpu.Num {
	count, err := strconv.ParseUint(text, 10, 32)
	return gpu.When(err == nil, float64(count))
}

func minorsOf(files string) (minors []int, allAreGPUs bool) {
	for _, file := range expand(files) {
		minor, err := strconv.Atoi(strings.TrimPrefix(file, "/dev/nvidia"))
		if err != nil {
			return nil, false
		}
		minors = append(minors, minor)
	}
	return minors, true
}

func (c *config) numbersByIndex() bool { return c.autoDetect == "nvml" }

func (c *config) numbersByMinor() bool {
	return !c.numbersByIndex() && !c.hasOtherFiles && (c.autoDetect == "nvidia" || len(c.minors) > 0)
}

// targetOf returns the GPU at a position in Slurm's list.
func (c *config) targetOf(number int) allocation.Target {
	if !c.numbersByMinor() {
		return allocation.Target{Index: gpu.Some(number), Ordinal: true, MayBeMinor: !c.numbersByIndex()}
	}
	minors := c.minors
	if c.autoDetect == "nvidia" {
		minors = slices.Sorted(slices.Values(minors))
	}
	if number < len(minors) {
		number = minors[number]
	}
	return allocation.Target{Minor: gpu.Some(number), Ordinal: true}
}

// shardsOf returns how many shards a GPU has.
func (c *config) shardsOf(t allocation.Target) gpu.Num {
	counts := slices.Collect(maps.Values(c.shardsByMinor))
	switch {
	case len(counts) == 0:
		return gpu.Ratio(c.nodeShards, c.gpuCount.Or(gpu.When(len(c.minors) > 0, float64(len(c.minors)))))
	case t.Minor.OK:
		count, known := c.shardsByMinor[t.Minor.V]
		return gpu.When(known, count)
	default:
		return gpu.When(slices.Min(counts) == slices.Max(counts), counts[0])
	}
}

func (c *config) hasShards() bool { return c.nodeShards.OK || len(c.shardsByMinor) > 0 }
