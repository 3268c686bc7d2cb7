package smi

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

const (
	programName = "nvidia-smi"
	// exitPatience is how long a killed program gets to vanish. One that is asleep in the driver may never.
	exitPatience = 500 * time.Millisecond
)

var usualFolders = []string{"/usr/bin", "/bin", "/usr/local/nvidia/bin"}

// Locate finds the program. configured is it or its folder; empty means $PATH, then the usual folders.
func Locate(configured string) (string, error) {
	if configured != "" {
		path, err := filepath.Abs(configured)
		if info, statErr := os.Stat(path); statErr == nil && info.IsDir() {
			path = filepath.Join(path, programName)
		}
		if err == nil {
			path, err = exec.LookPath(path)
		}
		if err != nil {
			return "", fmt.Errorf("nvidia_smi.path: %q is not the program or its folder (%w)", configured, err)
		}
		return path, nil
	}
	candidates := []string{programName}
	for _, folder := range usualFolders {
		candidates = append(candidates, filepath.Join(folder, programName))
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("nvidia-smi is not in $PATH or in %s. Install the NVIDIA driver, or set nvidia_smi.path", strings.Join(usualFolders, ", "))
}

// program runs nvidia-smi, one at a time.
type program struct {
	path    string
	timeout time.Duration
	// exited is closed when the last run's process is gone.
	exited chan struct{}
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
	if err := p.gone(); err != nil {
		return output{}, err
	}
	path, err := Locate(p.path)
	if err != nil {
		return output{}, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer time.AfterFunc(p.timeout, func() {
		cancel(fmt.Errorf("%s did not finish within %s, and was killed. Look for Xid errors in the kernel log, or raise nvidia_smi.timeout", path, p.timeout))
	}).Stop()

	stdout := &limited{limit: maxOutput, exceeded: func() { cancel(fmt.Errorf("the output of %s %w", path, errTooLarge)) }}
	stderr := &limited{limit: 64 << 10, exceeded: func() {}}
	cmd := exec.CommandContext(ctx, path, arguments...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = stdout, stderr, exitPatience/2
	confine(cmd)
	exited, result := make(chan struct{}), make(chan error, 1)
	p.exited = exited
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
		return output{}, context.Cause(ctx)
	}
	out := output{stdout: stdout.buffer.Bytes(), stderr: stderr.buffer.Bytes()}
	if err := <-result; err != nil && !errors.As(err, &out.exit) && !errors.Is(err, exec.ErrWaitDelay) {
		return output{}, fmt.Errorf("%s cannot be run: %w", path, err)
	}
	return out, nil
}

// gone waits a moment for the last run's process, and returns an error if it is still there.
func (p *program) gone() error {
	if p.exited == nil {
		return nil
	}
	select {
	case <-p.exited:
		return nil
	case <-time.After(exitPatience):
		return errors.New("an earlier nvidia-smi is stuck in the driver and cannot be killed")
	}
}
