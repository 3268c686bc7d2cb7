// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package worker

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"sync"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source/nvml"
)

// idleWait spaces out the waits for events that return at once, as they do while a GPU is lost.
const idleWait = 250 * time.Millisecond

// library is a Driver that was loaded from a file.
type library interface {
	nvml.Driver
	Path() string
	Functions() []nvml.Function
}

// server is the child's side of the protocol.
type server struct {
	load   func(path string) (library, error)
	driver watchedDriver
	reader *nvml.Reader
	// closed is closed when the supervisor has gone.
	closed chan struct{}

	mu      sync.Mutex
	replies *gob.Encoder
}

// serve answers requests until there are no more. It never calls NVML itself, so it returns even during a call that hangs.
func serve(requests io.Reader, replies io.Writer, load func(path string) (library, error)) {
	s := &server{load: load, closed: make(chan struct{}), replies: gob.NewEncoder(replies)}
	s.driver.send = s.send
	defer close(s.closed)

	batches := make(chan []request, 1)
	defer close(batches)
	go s.answerAll(batches)

	decoder := gob.NewDecoder(requests)
	for {
		var batch []request
		if decoder.Decode(&batch) != nil {
			return
		}
		switch batch[0].Op {
		case opPing:
			s.send(reply{Op: opPing, Progress: new(s.driver.progress())})
		case opAbandon:
			s.driver.abandon()
		default:
			batches <- batch
		}
	}
}

func (s *server) send(r reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.replies.Encode(&r) // If the supervisor has gone, serve returns.
}

func (s *server) answerAll(batches <-chan []request) {
	defer s.reportPanic()
	for batch := range batches {
		for _, req := range batch {
			s.send(s.answer(req))
		}
	}
}

// reportPanic tells a bug of ours from a crash of the library, which nothing can recover from.
func (s *server) reportPanic() {
	if cause := recover(); cause != nil {
		_, _ = os.Stderr.Write(debug.Stack())
		s.send(reply{Panic: fmt.Sprint(cause)})
	}
}

func (s *server) answer(req request) reply {
	r := reply{Op: req.Op}
	switch req.Op {
	case opOpen:
		r = s.open(req.Open)
	case opCount:
		r.Count, r.Failure = s.reader.Count()
	case opIdentify:
		r.Device = &gpu.Device{}
		*r.Device, r.Failure = s.reader.Identify(req.Index)
	case opSubscribe:
		r.Failure = s.reader.Subscribe(req.UUID)
	case opListen:
		if set := s.reader.TakeEventSet(); set != nil {
			r.UUIDs = set.UUIDs()
			go s.listen(set)
		}
	case opRead:
		r.Reading = &gpu.Reading{}
		*r.Reading, r.Failure = s.reader.Read(req.UUID, req.Read)
	case opCheck:
		r.Answered = s.reader.Answers(req.UUID)
	default:
	}
	return r
}

func (s *server) open(req *openRequest) reply {
	lib, err := s.load(req.LibraryPath)
	if err != nil {
		return reply{Op: opOpen, Open: &openReply{Problem: new(noGPUs(err)), NoLibrary: true}}
	}
	s.driver.watch(lib, req.RecordFrom)
	s.reader, err = nvml.Open(&s.driver, req.Wanted)
	if err != nil {
		cause, _ := errors.AsType[gpu.Problem](err)
		return reply{Op: opOpen, Open: &openReply{Problem: new(noGPUs(err)), FailedCall: cause.Subject}}
	}
	return reply{Op: opOpen, Open: &openReply{LibraryPath: lib.Path()}}
}

func (s *server) listen(set *nvml.EventSet) {
	for {
		var pause time.Duration
		if events := set.Next(); len(events) > 0 {
			s.send(reply{Op: opEvents, Events: events})
		} else {
			pause = idleWait
		}
		select {
		case <-s.closed:
			return
		case <-time.After(pause):
		}
	}
}
