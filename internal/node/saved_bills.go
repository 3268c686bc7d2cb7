// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package node

import (
	"sync"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/account"
	"github.com/otel-gpu/nvidiagpureceiver/internal/decide"
)

// savedBills keeps the tenants' counters from running ahead of the stored ones. A later collector goes on from those,
// and a backend that saw a counter fall would take that for a restart from 0, and bill its whole value again.
type savedBills struct {
	mu sync.Mutex
	// saved is what the store holds.
	saved account.Bills
	// unsavedAt is when counters were last reported that it does not hold.
	unsavedAt time.Time
}

func (s *savedBills) set(bills account.Bills) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.saved = bills
}

// reportable returns the saved counters for as long as a later collector would go on from them, and then the true ones.
func (s *savedBills) reportable(current account.Bills) account.Bills {
	s.mu.Lock()
	defer s.mu.Unlock()
	if current.Time.Sub(s.saved.Time) < decide.BillsLast && !s.saved.Time.Before(s.unsavedAt) {
		return s.saved
	}
	s.unsavedAt = current.Time
	return current
}
