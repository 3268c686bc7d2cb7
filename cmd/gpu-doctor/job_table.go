// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/jobreport"
)

const (
	toHours = 1.0 / 3600
	toKWh   = 1.0 / 3_600_000
)

func writeJobTable(out io.Writer, r *jobreport.Report) error {
	var text bytes.Buffer
	fmt.Fprintln(&text, harmless(jobHeadline(r)))
	fmt.Fprintln(&text, jobTimes(r))
	fmt.Fprintf(&text, "GPU-hours: %s held, %s used (%s), %s unmeasured. Energy: %s kWh. Peak memory: %s GiB.\n\n",
		amount(r.Held, toHours), amount(r.Used, toHours), percent(r.Busy), amount(r.Unmeasured, toHours), amount(r.Joules, toKWh), gibibytes(r.MemoryPeak))

	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "NODE\tGPU\tHELD (h)\tBUSY\tSM\tTENSOR\tFLOP\tPEAK (GiB)\tkWh\tTROUBLE")
	for i := range r.GPUs {
		g := &r.GPUs[i]
		busy := bar(known(g.Busy), new(1.0)) + figure("%3.0f%%", known(g.Busy), toPercent)
		cells := []string{
			harmless(g.Node), harmless(deviceName(g)), amount(g.Held, toHours), busy, percent(g.SM), percent(g.Tensor), percent(g.FLOP),
			gibibytes(g.MemoryPeak), amount(g.Joules, toKWh), harmless(troublesOf(g)),
		}
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	_ = w.Flush() // It writes to memory.

	if len(r.Advice) > 0 {
		text.WriteString("\n")
	}
	for _, advice := range r.Advice {
		fmt.Fprintln(&text, "-", advice)
	}
	_, err := io.WriteString(out, trimLines(text.String()))
	return err
}

func jobHeadline(r *jobreport.Report) string {
	parts := []string{r.Kind + " " + r.ID}
	for _, fact := range [][2]string{{"cluster", r.Cluster}, {"namespace", r.Namespace}, {"account", r.Account}, {"user", r.User}} {
		if fact[1] != "" {
			parts = append(parts, fact[0]+" "+fact[1])
		}
	}
	return fmt.Sprintf("%s: %s on %s", strings.Join(parts, ", "), counted(len(r.GPUs), r.DeviceWord()), counted(r.Nodes, "node"))
}

func jobTimes(r *jobreport.Report) string {
	const layout = "2006-01-02 15:04 MST"
	length := r.End.Sub(r.Start).Round(time.Second)
	if r.Running {
		return fmt.Sprintf("Running for %s, since %s.", length, r.Start.Format(layout))
	}
	return fmt.Sprintf("Ran for %s, until %s.", length, r.End.Format(layout))
}

func counted(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}

// deviceName has the end of the UUID, which is enough to find the GPU on its node.
func deviceName(g *jobreport.GPU) string {
	const shown = 6
	name := strings.TrimSpace(g.Model + " …" + g.UUID[max(len(g.UUID)-shown, 0):])
	if g.Instance != "" {
		name += " MIG " + g.Instance
	}
	return name
}

func troublesOf(g *jobreport.GPU) string {
	var xids, throttling []string
	for _, xid := range g.Xids {
		xids = append(xids, fmt.Sprintf("Xid %d ×%d", xid.Code, xid.Count))
	}
	for _, t := range g.Throttling {
		throttling = append(throttling, t.Reason+" "+percent(gpu.Some(t.Share)))
	}
	return strings.Join(slices.Concat(xids, throttling), ", ")
}

// amount keeps three digits of a figure that is small.
func amount(value gpu.Num, scale float64) string {
	if scaled := value.V * scale; scaled >= 100 || scaled < 0.0001 { // These would get an exponent.
		return figure("%.0f", known(value), scale)
	}
	return figure("%.3g", known(value), scale)
}

func percent(share gpu.Num) string { return figure("%.0f%%", known(share), toPercent) }

func gibibytes(bytes gpu.Num) string { return figure("%.1f", known(bytes), toGiB) }
