package smi

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const (
	// patientFailures is how many runs in a row may fail before the next is put off.
	patientFailures = 3
	// A GPU that makes the whole program fail is tried again this often.
	retryDeadEvery = 30 * time.Second
)

var (
	errNoDevices = errors.New("nvidia-smi finds no GPU. In a container, set NVIDIA_VISIBLE_DEVICES=all")
	deadHandle   = regexp.MustCompile(`Unable to determine the device handle for GPU\s?(?:\d+: )?((?:[0-9A-Fa-f]{4}){1,2}:[0-9A-Fa-f]{2}:[0-9A-Fa-f]{2}\.\d)[^\n]*`)
)

// live runs the program, and spaces out the runs while it keeps failing.
type live struct {
	program program

	failures int
	delays   backoff.ExponentialBackOff
	next     time.Time
	err      error

	// dead holds the GPUs that the program has named as its reason to fail, with its words. They are left out of runs.
	dead      map[string]string
	retryDead time.Time
}

// answer is a document, and the circumstances in which it came.
type answer struct {
	doc *document
	// partial says that only some GPUs were asked for, so their positions are not their indexes.
	partial bool
	// namesDead says that the program failed for the sake of a GPU.
	namesDead bool
	problems  []gpu.Problem
}

// read asks about all GPUs, or only about those of wanted if others are to be left alone.
func (l *live) read(ctx context.Context, wanted []gpu.Device, others bool) (answer, error) {
	if time.Now().Before(l.next) {
		return answer{}, l.err
	}
	if len(l.dead) > 0 && time.Now().After(l.retryDead) {
		clear(l.dead)
	}
	before := len(l.dead)
	// After a failure, the GPUs that were known may not be those that are there.
	a, err := l.ask(ctx, wanted, others && l.failures == 0 || before > 0)
	if err != nil && (len(l.dead) > before || others && !a.partial && a.namesDead) && len(l.dead) < len(wanted) {
		a, err = l.ask(ctx, wanted, true)
	}
	if l.err = err; err == nil {
		l.failures = 0
		l.delays.Reset()
	} else if l.failures++; l.failures >= patientFailures {
		l.next = time.Now().Add(l.delays.NextBackOff())
	}
	return a, err
}

func (l *live) ask(ctx context.Context, wanted []gpu.Device, only bool) (answer, error) {
	var ids []string
	for _, d := range wanted {
		if only && l.dead[d.UUID] == "" {
			ids = append(ids, d.UUID)
		}
	}
	arguments, a := []string{"-q", "-x"}, answer{partial: len(ids) > 0}
	if a.partial {
		arguments = append(arguments, "-i", strings.Join(ids, ","))
	}
	out, err := l.program.run(ctx, arguments...)
	if err != nil {
		return a, err
	}
	a.doc, err = parse(out.stdout)
	printed := string(slices.Concat(out.stderr, []byte("\n"), out.stdout[:min(len(out.stdout), 4096)]))
	if out.exit != nil && err == nil && len(a.doc.GPUs) > 0 {
		remarks, _, _ := strings.Cut(printed, "<")
		a.problems = append(a.problems, gpu.Warn("nvidia-smi's exit", fmt.Sprintf("nvidia-smi gave its report, but ended with %v and printed %s.", out.exit, excerpt(remarks))))
		return a, nil
	}
	a.namesDead = deadHandle.MatchString(printed)
	switch l.noteDead(printed, wanted); {
	case strings.Contains(printed, "No devices were found") && !a.partial:
		return a, errNoDevices
	case out.exit != nil:
		return a, fmt.Errorf("nvidia-smi ended with %w and printed %s", out.exit, excerpt(printed))
	case err != nil:
		return a, fmt.Errorf("the output of nvidia-smi %w", err)
	}
	return a, nil
}

func (l *live) noteDead(printed string, wanted []gpu.Device) {
	for _, m := range deadHandle.FindAllStringSubmatch(printed, maxGPUs) {
		for _, d := range wanted {
			if gpu.CanonicalBusID(d.BusID) == gpu.CanonicalBusID(m[1]) {
				l.dead[d.UUID], l.retryDead = "nvidia-smi printed "+excerpt(m[0]), time.Now().Add(retryDeadEvery)
			}
		}
	}
}
