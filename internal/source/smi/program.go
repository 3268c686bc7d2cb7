// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package smi

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/deadline"
)

const (
	// exitTimeout is how long a killed program gets to vanish. One that is asleep in the driver may never.
	exitTimeout = 500 * time.Millisecond
	// maxUnkillable bounds those. Past it the program is not run, because that run would be lost too.
	maxUnkillable = 3
	// maxRemarks bounds what is kept of all that it prints beside its XML.
	maxRemarks = 64 << 10
)

var errTimeout = errors.New("did not finish")

// program runs nvidia-smi, one at a time.
type program struct {
	path    string
	timeout time.Duration
	lookUps *deadline.Input[string]
	// exits has a channel for each run whose process may still be there. It is closed when that is gone.
	exits []chan struct{}
}

func newProgram(cfg Config) program {
	return program{path: cfg.Path, timeout: cfg.Timeout, lookUps: &deadline.Input[string]{Timeout: cfg.Timeout}}
}

// locate is Locate, but gives up on a folder that does not answer.
func (p *program) locate(ctx context.Context) (string, error) {
	configured := p.path
	path, err := p.lookUps.Read(ctx, func() (string, error) { return Locate(configured) })
	if errors.Is(err, deadline.ErrLate) {
		return "", errors.New("nvidia-smi cannot be looked for: nvidia_smi.path or a folder of $PATH does not answer. Check the mount that it is on")
	}
	return path, err
}

// output is what a run printed, and how it ended if that was not with status 0.
type output struct {
	stdout, stderr []byte
	exit           *exec.ExitError
}

// limited keeps what is written to it, up to a limit.
type limited struct {
	buffer bytes.Buffer
	limit  int
	// exceeded is called past the limit.
	exceeded func()
}

func (l *limited) Write(p []byte) (int, error) {
	if l.buffer.Len()+len(p) > l.limit {
		l.exceeded()
		return len(p), nil
	}
	return l.buffer.Write(p)
}

func (p *program) run(ctx context.Context, arguments ...string) (output, error) {
	if stuck := p.lingering(); stuck >= maxUnkillable {
		return output{}, fmt.Errorf("%d runs of nvidia-smi %w, and cannot be killed. Reboot the node", stuck, errTimeout)
	}
	path, err := p.locate(ctx)
	if err != nil {
		return output{}, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(p.timeout, func() {
		cancel(fmt.Errorf("%s %w within %s, and was killed", path, errTimeout, p.timeout))
	})
	defer timer.Stop()

	stdout := &limited{limit: maxOutput, exceeded: func() { cancel(fmt.Errorf("the output of %s %w", path, errTooLarge)) }}
	stderr := &limited{limit: maxRemarks, exceeded: func() {}}
	cmd := exec.CommandContext(ctx, path, arguments...)
	cmd.Stdout = stdout
	cmd.Stderr = stderr
	cmd.WaitDelay = exitTimeout / 2
	confine(cmd)
	exited := make(chan struct{})
	result := make(chan error, 1)
	p.exits = append(p.exits, exited)
	go func() {
		// The parent-death signal is sent when the thread that started the child ends.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		result <- cmd.Run()
		close(exited)
	}()
	select {
	case <-exited:
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		select {
		case <-exited:
		case <-time.After(exitTimeout):
		}
		return output{}, context.Cause(ctx)
	}
	out := output{stdout: stdout.buffer.Bytes(), stderr: stderr.buffer.Bytes()}
	if err := <-result; err != nil && !errors.As(err, &out.exit) && !errors.Is(err, exec.ErrWaitDelay) {
		return output{}, fmt.Errorf("%s cannot be run: %w", path, err)
	}
	return out, nil
}

// lingering counts the runs that were killed and are still there.
func (p *program) lingering() int {
	p.exits = slices.DeleteFunc(p.exits, func(exited chan struct{}) bool {
		select {
		case <-exited:
			return true
		default:
			return false
		}
	})
	return len(p.exits)
}
