// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package receiver

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componentstatus"

	"github.com/otel-gpu/nvidiagpureceiver/internal/decide"
)

// statusReporter gives the collector the component's status. That is an error only while no GPU can be read:
// a failed GPU is the receiver's news, not its fault.
type statusReporter struct {
	mu    sync.Mutex
	hosts []component.Host
	// outage is why no GPU can be read, as last reported to the hosts.
	outage string
}

func (r *statusReporter) addHost(host component.Host) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.hosts = append(r.hosts, host)
	r.outage = "" // The new host has not heard of it.
}

func (r *statusReporter) update(s *decide.Snapshot) {
	outage := describeOutage(s)
	for _, host := range r.hostsToTell(outage) {
		if outage == "" {
			componentstatus.ReportStatus(host, componentstatus.NewEvent(componentstatus.StatusOK))
		} else {
			componentstatus.ReportStatus(host, componentstatus.NewRecoverableErrorEvent(errors.New(outage)))
		}
	}
}

// hostsToTell records the outage, and returns no host if that is no change.
func (r *statusReporter) hostsToTell(outage string) []component.Host {
	r.mu.Lock()
	defer r.mu.Unlock()
	if outage == r.outage {
		return nil
	}
	r.outage = outage
	return slices.Clone(r.hosts)
}

func describeOutage(s *decide.Snapshot) string {
	if !s.State.IsOutage() {
		return ""
	}
	var messages []string
	for _, p := range s.Problems {
		messages = append(messages, p.Error())
	}
	return strings.Join(messages, " ")
}
