//go:build linux && cgo

package worker

import (
	"encoding/gob"
	"errors"
	"os"
	"os/signal"
	"sync"
	"syscall"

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

func processAttributes() *syscall.SysProcAttr {
	// A worker that has been stopped cannot notice that its pipe has closed.
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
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
	requests := make(chan request, 1)
	go s.receive(requests)
	for req := range requests {
		s.send(s.answer(req))
	}
}

// receive never calls NVML, so it ends the worker when the parent goes, even during a call that hangs.
func (s *server) receive(requests chan<- request) {
	decoder := gob.NewDecoder(os.NewFile(requestFD, "requests"))
	for {
		var req request
		if decoder.Decode(&req) != nil {
			os.Exit(0)
		}
		if req.Op == opPing {
			s.send(reply{Op: opPing})
		} else {
			requests <- req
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
