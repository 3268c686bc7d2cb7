package worker

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const (
	pingTimeout = time.Second
	// exitTimeout is how long a killed worker gets to vanish. One that is asleep in the driver may never.
	exitTimeout = 500 * time.Millisecond
)

// child is one worker process. It is killed when its context ends.
type child struct {
	kill     context.CancelFunc
	requests *gob.Encoder
	replies  chan reply
	// exited is closed when the process is gone, and status is valid.
	exited chan struct{}
	status *os.ProcessState
}

// death says why a worker gave no reply. Fault is what that says about the GPU that it was asked about, if anything.
type death struct {
	fault  gpu.Fault
	reason string
}

func (d *death) Error() string { return d.reason }

func spawn(ctx context.Context, output io.Writer, kill func(*os.Process) error, hooks Hooks) (*child, error) {
	childRequests, requests, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childRequests.Close()
	replies, childReplies, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, requests.Close())
	}
	defer childReplies.Close()

	ctx, cancel := context.WithCancel(ctx)
	// /proc/self/exe is this very program, even after an upgrade has replaced its file.
	cmd := exec.CommandContext(ctx, "/proc/self/exe")
	cmd.Args = []string{"nvidia-gpu-worker"}
	cmd.Env = append(os.Environ(), marker+"=1", "GOMAXPROCS=1", "GOMEMLIMIT=32MiB", "GOGC=100")
	cmd.ExtraFiles = []*os.File{childRequests, childReplies}
	cmd.Stdout, cmd.Stderr = output, output
	cmd.Cancel = func() error { return kill(cmd.Process) }

	c := &child{kill: cancel, requests: gob.NewEncoder(requests), replies: make(chan reply, 16), exited: make(chan struct{})}
	started := make(chan error)
	go func() {
		// The parent-death signal is sent when the thread that started the child ends.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := start(cmd)
		if started <- err; err == nil {
			_ = cmd.Wait() // The status says all there is.
		}
		c.status = cmd.ProcessState
		_, _ = requests.Close(), replies.Close()
		close(c.exited)
		cancel()
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	go c.receive(ctx, replies, hooks)
	return c, nil
}

func (c *child) receive(ctx context.Context, pipe io.Reader, hooks Hooks) {
	defer close(c.replies)
	decoder := gob.NewDecoder(pipe)
	for {
		var r reply
		if decoder.Decode(&r) != nil {
			return
		}
		if r.Op == opXids {
			hooks.Xids(r.Xids)
			continue
		}
		if r.Op == opRead && r.Reading == nil {
			r.Reading = &gpu.Reading{}
		}
		r.countFailures(hooks.CallFailed)
		select {
		case c.replies <- r:
		case <-ctx.Done():
			return
		}
	}
}

func (c *child) gone() bool {
	select {
	case <-c.exited:
		return true
	default:
		return false
	}
}

// stop kills the worker and waits a moment for it to go.
func (c *child) stop() {
	c.kill()
	select {
	case <-c.exited:
	case <-time.After(exitTimeout):
	}
}

// call sends a request and waits for its reply. After a death the worker has been killed.
func (c *child) call(ctx context.Context, req request, timeout time.Duration) (reply, *death) {
	if died := c.send(req); died != nil {
		return reply{}, died
	}
	return c.await(ctx, req.Op, timeout)
}

// send sends requests together, so that the worker is woken once. It answers each before it begins the next, so the
// first reply that is missing still names the GPU. Each must then be awaited, in order.
func (c *child) send(requests ...request) *death {
	if len(requests) > 0 && c.requests.Encode(requests) != nil {
		return &death{reason: c.ended().reason}
	}
	return nil
}

func (c *child) await(ctx context.Context, op operation, timeout time.Duration) (reply, *death) {
	timer := time.NewTimer(timeout)
	defer timer.Stop()
	var verdict *death
	for {
		select {
		case r, open := <-c.replies:
			switch {
			case !open:
				return reply{}, c.ended()
			case r.Op == op:
				return r, nil
			case verdict != nil:
				// If the whole machine was paused, the reply is right behind the answer to the ping.
				verdict = &death{gpu.Stuck, fmt.Sprintf("the driver did not answer within %s", timeout)}
				timer.Reset(50 * time.Millisecond)
			}
		case <-timer.C:
			if verdict != nil {
				c.kill()
				return reply{}, verdict
			}
			verdict = &death{reason: "the NVML worker stopped answering"}
			_ = c.requests.Encode([]request{{Op: opPing}}) // A broken pipe shows in the replies.
			timer.Reset(pingTimeout)
		case <-ctx.Done():
			c.kill()
			return reply{}, &death{reason: "the NVML worker was stopped"}
		}
	}
}

// ended explains a worker whose pipe has closed.
func (c *child) ended() *death {
	select {
	case <-c.exited:
	case <-time.After(exitTimeout):
		c.kill()
		return &death{reason: "the NVML worker broke its pipe"}
	}
	d := &death{gpu.Crashed, fmt.Sprintf("the NVML worker ended (%s)", c.status)}
	// SIGKILL comes from an operator or from the out-of-memory killer, not from the driver.
	if status, ok := c.status.Sys().(syscall.WaitStatus); ok && status.Signaled() && status.Signal() == syscall.SIGKILL {
		d.fault = gpu.NoFault
	}
	return d
}
