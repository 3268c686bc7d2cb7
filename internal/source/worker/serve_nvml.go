//go:build linux && cgo

package worker

import (
	"encoding/gob"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"

	"github.com/otel-gpu/nvidiagpureceiver/internal/source/nvml"
)

// Available says whether this build can read NVML.
const Available = true

// The collector's builder owns main, so this is the only place where a worker can take over.
func init() {
	if os.Getenv(marker) != "" {
		serve()
	}
}

// start starts a worker. The calling goroutine must be locked to its thread.
func start(cmd *exec.Cmd) error {
	// A worker that has been stopped cannot notice that its pipe has closed.
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	// While a Go program is in C, its runtime wakes every 20 µs to look. Slack, which a child inherits, spares most of that.
	_ = unix.Prctl(unix.PR_SET_TIMERSLACK, uintptr(time.Millisecond), 0, 0, 0)
	defer unix.Prctl(unix.PR_SET_TIMERSLACK, 0, 0, 0, 0) //nolint:errcheck // 0 restores the thread's default.
	return cmd.Start()
}

type server struct {
	reader *nvml.Reader

	mu      sync.Mutex
	replies *gob.Encoder
}

// serve never returns. It does not shut NVML down either: that call can hang, and exiting closes the devices.
func serve() {
	// Signals for the whole process group or service are the parent's to act on.
	signal.Ignore(syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	// The library starts helpers such as nvidia-modprobe, which must not keep the pipes open.
	syscall.CloseOnExec(requestFD)
	syscall.CloseOnExec(replyFD)

	s := &server{replies: gob.NewEncoder(os.NewFile(replyFD, "replies"))}
	batches := make(chan []request, 1)
	go s.receive(batches)
	// An init function is tied to the main thread, and waking that for each batch would cost two context switches.
	go func() {
		for batch := range batches {
			for _, req := range batch {
				s.send(s.answer(req))
			}
		}
	}()
	select {}
}

// receive never calls NVML, so it ends the worker when the parent goes, even during a call that hangs.
func (s *server) receive(batches chan<- []request) {
	// Waiting in the runtime's poller leaves this thread free for the calls.
	_ = syscall.SetNonblock(requestFD, true)
	decoder := gob.NewDecoder(os.NewFile(requestFD, "requests"))
	for {
		var batch []request
		if decoder.Decode(&batch) != nil {
			os.Exit(0)
		}
		if batch[0].Op == opPing {
			s.send(reply{Op: opPing})
		} else {
			batches <- batch
		}
	}
}

func (s *server) send(r reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.replies.Encode(&r) // If the parent has gone, receive ends the worker.
}

func (s *server) answer(req request) reply {
	r := reply{Op: req.Op}
	switch req.Op {
	case opOpen:
		var err error
		if s.reader, err = nvml.Open(req.LibraryPath, req.Wanted); err != nil {
			r.OpenError, r.NoLibrary = err.Error(), errors.As(err, &nvml.NoLibraryError{})
			r.Failure, _ = errors.AsType[*gpu.Failure](err)
		} else {
			r.LibraryPath = s.reader.LibraryPath()
		}
	case opCount:
		r.Count, r.Failure = s.reader.Count()
	case opIdentify:
		r.Device, r.Failure = s.reader.Identify(req.Index)
	case opRead:
		reading, failure := s.reader.Read(req.UUID, req.Depth)
		r.Reading, r.Failure, r.Unheard = &reading, failure, s.reader.Unheard()
	case opListen:
		s.reader.Listen(func(xids []gpu.Xid) { s.send(reply{Op: opXids, Xids: xids}) })
	default:
	}
	return r
}
