// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build linux && cgo

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"time"
)

// questionVariable makes this program put one question to the driver. Its arguments are then a UUID and the library.
const questionVariable = "GPU_CHECK_QUESTION"

// ask puts a question in a process of its own. The function that it returns waits for the answer, and keeps what
// came before a crash.
func (c *check) ask(ctx context.Context, q question, during string) func() answer {
	ctx, cancel := context.WithCancel(ctx)
	cmd := exec.CommandContext(ctx, "/proc/self/exe", c.evidence.Device.UUID, c.library)
	var out, errs bytes.Buffer
	cmd.Env = append(os.Environ(), questionVariable+"="+string(q))
	cmd.Stdout = &out
	cmd.Stderr = &errs
	input, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	return func() answer {
		defer cancel()
		timer := time.AfterFunc(timeout, cancel)
		defer timer.Stop()
		if err == nil {
			_ = input.Close()
			err = cmd.Wait()
		}
		a := answer{Question: q, During: during, Entries: parseEntries(out.Bytes())}
		if err != nil {
			a.Error = fmt.Sprintf("after %d entries, %v: %.300s", len(a.Entries), err, &errs)
		}
		return a
	}
}

// parseEntries skips the lines that the library has printed among the entries.
func parseEntries(output []byte) (entries []entry) {
	for line := range bytes.Lines(output) {
		var e entry
		if err := json.Unmarshal(line, &e); err == nil {
			entries = append(entries, e)
		}
	}
	return entries
}

// answerIfAsked answers and exits if this process was started by ask. Otherwise it does nothing.
func answerIfAsked() {
	q := question(os.Getenv(questionVariable))
	if q == "" {
		return
	}
	i := inquiry{
		wait: func() { _, _ = io.Copy(io.Discard, os.Stdin) },
		tell: func(e entry) {
			line, _ := json.Marshal(e) // It holds only text and an integer.
			fmt.Printf("\n%s\n", line)
		},
	}
	err := i.run(q, os.Args[1], os.Args[2])
	if err != nil {
		fmt.Fprint(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// printedEntries are the entries of the long answers that are printed: engines and links that a GPU may lack, the
// cumulative PCIe counters, and the fields whose meaning moved.
var printedEntries = regexp.MustCompile(`^(id (8|37|47|51|96|97|100|166|212|255|256)$|field (25[123]|269|27[01]) )`)

func printAnswers(out io.Writer, e *evidence) {
	for _, a := range e.Answers {
		fmt.Fprintf(out, "\n%s, during %s: %s\n", a.Question, a.During, a.Error)
		printEntries(out, a)
		if a.Question == longWindow && e.BusySeconds.OK {
			fmt.Fprintf(out, "  the collector counted %.1f busy seconds\n", e.BusySeconds.V)
		}
	}
	if p := e.Phases[upload]; p != nil && len(p.Loads) > 0 {
		fmt.Fprintf(out, "\nBetween the two answers to %s, %.0f bytes were sent to the GPU.\n", everyID, p.Loads[0].Bytes)
	}
}

func printEntries(out io.Writer, a answer) {
	const maxPrinted = 60
	long := a.Question == everyID || a.Question == everyField
	printed := 0
	for _, entry := range a.Entries {
		if long && !printedEntries.MatchString(entry.Name) {
			continue
		}
		if entry.Return == 0 {
			fmt.Fprintf(out, "  %s = %s\n", entry.Name, entry.Value)
		} else {
			fmt.Fprintf(out, "  %s returns %d\n", entry.Name, entry.Return)
		}
		printed++
		if printed == maxPrinted {
			return
		}
	}
}
