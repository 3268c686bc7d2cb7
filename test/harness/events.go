// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package harness

import (
	"slices"
	"sync"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"
)

// Event is one log record.
type Event struct {
	// ID is its resource's service.instance.id.
	ID, Name, Severity, Body string
	Attributes               Attributes
}

type eventLog struct {
	mu     sync.Mutex
	events []Event
}

func (l *eventLog) receive(logs plog.Logs) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, rl := range logs.ResourceLogs().All() {
		id := attributesOf(rl.Resource().Attributes())["service.instance.id"]
		for _, r := range rl.ScopeLogs().At(0).LogRecords().All() {
			l.events = append(l.events, Event{
				ID:         id,
				Name:       r.EventName(),
				Severity:   r.SeverityText(),
				Body:       r.Body().Str(),
				Attributes: attributesOf(r.Attributes()),
			})
		}
	}
}

// Events returns the events so far that have a name and these attributes.
func (r *Run) Events(name string, attributes ...string) []Event {
	r.events.mu.Lock()
	defer r.events.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.events.events), func(e Event) bool {
		return e.Name != expand(name) || !e.Attributes.Has(attributes...)
	})
}

// Event waits for the first such event.
func (r *Run) Event(name string, attributes ...string) Event {
	r.t.Helper()
	arrived := func() bool { return len(r.Events(name, attributes...)) > 0 }
	require.Eventually(r.t, arrived, Timeout, 20*time.Millisecond, "no %s with %v", name, attributes)
	return r.Events(name, attributes...)[0]
}
