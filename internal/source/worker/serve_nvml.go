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
	reader     *nvml.Reader
	subscribed map[string]bool
	unheard    bool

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

	s := &server{subscribed: map[string]bool{}, replies: gob.NewEncoder(os.NewFile(replyFD, "replies"))}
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
		library, err := nvml.Load(req.LibraryPath)
		r.NoLibrary = err != nil
		if err == nil {
			r.LibraryPath = library.Path()
			s.reader, err = nvml.Open(library, req.Wanted)
		}
		if err != nil {
			r.OpenError = err.Error()
			r.Failure, _ = errors.AsType[*gpu.Failure](err)
		}
	case opCount:
		r.Count, r.Failure = s.reader.Count()
	case opIdentify:
		r.Device, r.Failure = s.reader.Identify(req.Index)
	case opRead:
		if !s.subscribed[req.UUID] {
			s.subscribed[req.UUID] = s.reader.Subscribe(req.UUID) == nil
			s.unheard = true
		}
		reading, failure := s.reader.Read(req.UUID, nvml.Request{Depth: req.Depth})
		r.Reading, r.Failure, r.Unheard = &reading, failure, s.unheard
	case opListen:
		s.unheard = false
		if set := s.reader.TakeEventSet(); set != nil {
			go s.listen(set)
		}
	default:
	}
	return r
}

func (s *server) listen(set *nvml.EventSet) {
	for ; ; time.Sleep(50 * time.Millisecond) {
		for _, e := range set.Next() {
			if e.Kind == gpu.XidEvent {
				s.send(reply{Op: opXids, Xids: []gpu.Xid{{UUID: e.UUID, Instance: e.Instance, Code: e.Xid, Count: e.Count}}})
			}
		}
	}
}
