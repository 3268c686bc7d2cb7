// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package receiver

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/receiver/receivertest"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/otel-gpu/nvidiagpureceiver/internal/decide"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/health"
	"github.com/otel-gpu/nvidiagpureceiver/internal/metadata"
)

// eventChannel stands in for a node.
type eventChannel chan decide.Event

func (c eventChannel) NextEvents(ctx context.Context) (decide.Identity, []decide.Event) {
	var events []decide.Event
	select {
	case e := <-c:
		events = append(events, e)
	case <-ctx.Done():
	}
	for len(c) > 0 {
		events = append(events, <-c)
	}
	return decide.Identity{Name: "node"}, events
}

// logsPipeline is a running sender, and the pipeline behind it.
type logsPipeline struct {
	events eventChannel
	log    *observer.ObservedLogs
	stop   func()

	mu      sync.Mutex
	refusal error
	codes   []int64
}

func startSender(t *testing.T) *logsPipeline {
	core, log := observer.New(zap.InfoLevel)
	p := &logsPipeline{events: make(eventChannel, 10), log: log}
	settings := receivertest.NewNopSettings(metadata.Type)
	settings.Logger = zap.New(core)
	next, err := consumer.NewLogs(p.consume)
	require.NoError(t, err)
	sender, err := newEventSender(settings, NewDefaultConfig(), next)
	require.NoError(t, err)

	running, cancel := context.WithCancel(t.Context())
	var loop sync.WaitGroup
	loop.Go(func() { sender.run(running, p.events) })
	p.stop = func() {
		cancel()
		loop.Wait()
	}
	t.Cleanup(p.stop)
	return p
}

var errHang = errors.New("hang")

func (p *logsPipeline) consume(ctx context.Context, logs plog.Logs) error {
	err := p.take(logs)
	if errors.Is(err, errHang) {
		<-ctx.Done()
	}
	return err
}

func (p *logsPipeline) take(logs plog.Logs) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.refusal != nil {
		return p.refusal
	}
	for _, rl := range logs.ResourceLogs().All() {
		code, _ := rl.ScopeLogs().At(0).LogRecords().At(0).Attributes().Get("nvidia.gpu.xid.code")
		p.codes = append(p.codes, code.Int())
	}
	return nil
}

func (p *logsPipeline) answerWith(err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.refusal = err
}

// addXid adds an event, and lets some time pass.
func (p *logsPipeline) addXid(code int, wait time.Duration) {
	report := &decide.XidReport{Xid: health.Xid{Action: health.NoAction}, Code: code, Count: 1}
	p.events <- decide.Event{Time: time.Now(), Device: gpu.Device{UUID: "GPU-0"}, Xid: report}
	time.Sleep(wait)
	synctest.Wait()
}

func (p *logsPipeline) received() []int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.codes
}

func TestRefusedEventsArriveOnceAndInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := startSender(t)
		p.answerWith(errors.New("full"))
		p.addXid(13, time.Minute)
		p.addXid(31, time.Minute)
		p.answerWith(nil)
		p.addXid(43, 15*time.Second)
		assert.Equal(t, []int64{13, 31, 43}, p.received())
		assert.Equal(t, 1, p.log.Len())
	})
}

func TestEventsThatAreRefusedForTenMinutesAreDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := startSender(t)
		p.answerWith(errors.New("full"))
		p.addXid(13, 11*time.Minute)
		p.answerWith(nil)
		p.addXid(31, 0)
		assert.Equal(t, []int64{31}, p.received())
		assert.Equal(t, 1, p.log.FilterMessageSnippet("dropped").Len())
	})
}

func TestEventsThatAreRefusedForGoodHoldNoOthersUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := startSender(t)
		p.answerWith(consumererror.NewPermanent(errors.New("malformed")))
		p.addXid(13, 0)
		p.answerWith(nil)
		p.addXid(31, 0)
		assert.Equal(t, []int64{31}, p.received())
	})
}

func TestShutdownMakesOneLastAttempt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := startSender(t)
		p.answerWith(errors.New("full"))
		p.addXid(13, 0)
		p.addXid(31, 0)
		p.answerWith(nil)
		p.stop()
		assert.Equal(t, []int64{13, 31}, p.received())
	})
}

func TestShutdownWaitsHalfASecondForAPipelineThatHangs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := startSender(t)
		p.answerWith(errHang)
		p.addXid(13, time.Minute)
		began := time.Now()
		p.stop()
		assert.Equal(t, 500*time.Millisecond, time.Since(began))
	})
}
