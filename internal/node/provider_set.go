// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package node

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation/kubelet"
	"github.com/otel-gpu/nvidiagpureceiver/internal/deadline"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const (
	// providerTimeout ends a read that can be ended. A scrape waits far less.
	providerTimeout = 10 * time.Second
	// reportStands is how long a failing provider's last report stands, so that a short outage ends no workload.
	reportStands = 5 * time.Minute
	// providersCloseTimeout is how long shutdown waits for reads, since one of a hung mount cannot be ended.
	providersCloseTimeout = 500 * time.Millisecond
)

// providerSet runs providers side by side, so that one that is slow, fails or panics costs only its own data.
type providerSet struct {
	counters Counters
	members  []*providerInput
	// kubelet is one of the members, or nil.
	kubelet *providerInput
}

type providerInput struct {
	provider allocation.Provider
	input    deadline.Input[allocation.Report]
}

func (s *providerSet) add(provider allocation.Provider) {
	member := &providerInput{provider: provider, input: deadline.Input[allocation.Report]{Timeout: fileTimeout}}
	s.members = append(s.members, member)
	if _, isKubelet := provider.(*kubelet.Provider); isKubelet {
		s.kubelet = member
	}
}

// signature is signatureOf the kubelet's report.
func (s *providerSet) signature(reports []allocation.Report) uint64 {
	if s.kubelet == nil {
		return 0
	}
	return signatureOf(&reports[slices.Index(s.members, s.kubelet)])
}

// startReading starts a read of every provider that is not still busy with the last.
func (s *providerSet) startReading(ctx context.Context) {
	for _, m := range s.members {
		s.start(ctx, m)
	}
}

func (s *providerSet) start(ctx context.Context, m *providerInput) {
	m.input.Start(func() (allocation.Report, error) { return s.read(ctx, m.provider) })
}

func (s *providerSet) read(ctx context.Context, provider allocation.Provider) (allocation.Report, error) {
	failed := true // A panic counts too.
	defer func() {
		if failed && ctx.Err() == nil {
			s.counters.ProviderFailed(provider.Name())
		}
	}()
	limited, cancel := context.WithTimeout(ctx, providerTimeout)
	defer cancel()
	report, err := provider.Read(limited)
	failed = err != nil
	return report, err
}

// reports returns every provider's report. It waits for each read until its deadline, or until ctx ends.
func (s *providerSet) reports(ctx context.Context) []allocation.Report {
	reports := make([]allocation.Report, len(s.members))
	for i, m := range s.members {
		reports[i] = m.report(ctx)
		reports[i].Source = m.provider.Name()
	}
	return reports
}

func (m *providerInput) report(ctx context.Context) allocation.Report {
	answer := m.input.Await(ctx)
	if answer.Current() || answer.MerelySlow {
		return answer.Value
	}
	var report allocation.Report
	switch {
	case answer.Time.IsZero():
		report = allocation.Unanswered()
	case time.Since(answer.Time) < reportStands:
		report = answer.Value.Outdated()
	default:
		report = answer.Value.Expired()
	}

	err := answer.Err
	if m.input.Stuck() || errors.Is(err, context.DeadlineExceeded) {
		err = gpu.Problem{Cause: m.provider.Origin() + " does not answer", Remedy: "Check what serves it, or the mount that it is on"}
	}
	if err != nil {
		name := m.provider.Name()
		report.Problems = append(report.Problems, gpu.Explain(name+" allocations", "Allocations cannot be read from "+name, err))
	}
	return report
}

// close waits a moment for the reads, whose context must have ended, and closes the providers that need it.
func (s *providerSet) close() {
	var closing []<-chan struct{}
	for _, m := range s.members {
		closing = append(closing, m.input.Close(func() {
			if closer, ok := m.provider.(io.Closer); ok {
				_ = closer.Close() // Nothing can be done about it.
			}
		}))
	}
	timeout := time.After(providersCloseTimeout)
	for _, closed := range closing {
		select {
		case <-closed:
		case <-timeout:
			return
		}
	}
}
