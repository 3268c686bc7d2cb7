// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"sigs.k8s.io/yaml"
)

const barWidth = 10

var writers = map[string]func(io.Writer, *report) error{"table": writeTable, "json": writeJSON, "yaml": writeYAML}

func writeJSON(out io.Writer, r *report) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}

func writeYAML(out io.Writer, r *report) error {
	text, err := yaml.Marshal(r)
	if err == nil {
		_, err = fmt.Fprintf(out, "---\n%s", text)
	}
	return err
}

// redrawTable clears the terminal and draws in one write, so that it does not flicker.
func redrawTable(out io.Writer, r *report) error {
	_, err := io.WriteString(out, "\x1b[H\x1b[2J"+table(r))
	return err
}

func writeTable(out io.Writer, r *report) error {
	_, err := io.WriteString(out, table(r))
	return err
}

func table(r *report) string {
	var text bytes.Buffer
	fmt.Fprintf(&text, "%s: %s", r.Node, cmp.Or(string(r.State), "starting"))
	if len(r.GPUs) > 0 {
		fmt.Fprintf(&text, ", driver %s\n\n", cmp.Or(r.GPUs[0].Driver, "unknown"))
		w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
		fmt.Fprintln(w, "GPU\tSTATE\tCOMPUTE\tMEMORY (GiB)\tSM\tTENSOR\tHELD\tPOWER\tTEMP")
		for i := range r.GPUs {
			writeGPU(w, &r.GPUs[i])
		}
		_ = w.Flush() // It writes to memory.
	} else {
		text.WriteString("\n")
	}
	if len(r.Problems) > 0 {
		text.WriteString("\n")
	}
	for _, p := range r.Problems {
		fmt.Fprintf(&text, "%s: %s\n", p.Severity, p.Message)
	}
	var trimmed strings.Builder
	for line := range strings.Lines(text.String()) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return trimmed.String()
}

func writeGPU(w io.Writer, g *gpuReport) {
	fmt.Fprintf(w, "%d %s\t%s\t%s\t%s\t%s\n", g.Index, strings.TrimPrefix(g.Name, "NVIDIA "), g.State, g.columns(nil), figure("%.0f W", g.Watts, 1), figure("%.0f C", g.Celsius, 1))
	// What is left after the instances is on the whole GPU, or on an instance that cannot be read.
	rest := slices.Clone(g.Workloads)
	for _, in := range g.Instances {
		fmt.Fprintf(w, "  MIG %d %s\t\t%s\t\t\n", in.ID, in.Profile, in.columns(nil))
		rest = slices.DeleteFunc(rest, func(load workloadReport) bool {
			here := load.Instance != nil && *load.Instance == in.ID
			if here {
				writeWorkload(w, "    ", &load)
			}
			return here
		})
	}
	for i := range rest {
		writeWorkload(w, "  ", &rest[i])
	}
}

func writeWorkload(w io.Writer, indent string, load *workloadReport) {
	fmt.Fprintf(w, "%s%.60s\t%s\t%s\t\t\n", indent, load.Name, load.Mode, load.columns(load.ComputeLimit))
}

// columns shows compute and memory, each with a bar that is full at its limit.
func (u *use) columns(computeLimit *float64) string {
	compute := bar(u.Compute, cmp.Or(computeLimit, new(1.0))) + figure("%3.0f%%", u.Compute, 100)
	if computeLimit != nil {
		compute += figure("/%.0f%%", computeLimit, 100)
	}
	memory := bar(u.Memory, u.MemoryLimit) + figure("%4.1f", u.Memory, 1.0/(1<<30))
	if u.MemoryLimit != nil {
		memory += figure("/%.1f", u.MemoryLimit, 1.0/(1<<30))
	}
	return strings.Join([]string{compute, memory, figure("%.0f%%", u.SM, 100), figure("%.0f%%", u.Tensor, 100), figure("%.0f%%", u.Held, 100)}, "\t")
}

func figure(format string, value *float64, scale float64) string {
	if value == nil {
		return "-"
	}
	return fmt.Sprintf(format, *value*scale)
}

func bar(value, limit *float64) string {
	if value == nil || limit == nil || *limit <= 0 {
		return strings.Repeat(" ", barWidth+1)
	}
	full := int(math.Round(min(*value / *limit, 1) * barWidth))
	return strings.Repeat("█", full) + strings.Repeat("░", barWidth-full) + " "
}
