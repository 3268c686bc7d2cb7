// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package account

import (
	"cmp"
	"slices"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

const (
	// MaxTenants bounds the pairs of a tenant and a model. Further tenants count under no name.
	MaxTenants = 1000
	// A tenant's counters end when it has had no workload for keepIdleFor, or for spareAfter if their room is needed.
	keepIdleFor = 24 * time.Hour
	spareAfter  = time.Hour
	// oweZeroFor is the longest that a new counter waits for its 0 to be delivered.
	oweZeroFor = time.Hour
)

// TenantKey is who pays, for GPUs of one model. At most one of its other fields is set.
type TenantKey struct {
	Model     string `json:"model,omitzero"`
	Namespace string `json:"namespace,omitzero"`
	Account   string `json:"account,omitzero"`
	User      string `json:"user,omitzero"`
}

func tenantOf(id *workload.Identity, model string) TenantKey {
	switch {
	case id.Namespace != "":
		return TenantKey{Model: model, Namespace: id.Namespace}
	case id.Account != "":
		return TenantKey{Model: model, Account: id.Account}
	default:
		return TenantKey{Model: model, User: id.User}
	}
}

// Counter is one of a tenant's.
type Counter struct {
	Total gpu.Num   `json:"total"`
	Start time.Time `json:"start,omitzero"`
	// OwesZero makes it read 0 until that has been delivered, because a backend sees only increases.
	OwesZero bool `json:"owes_zero,omitzero"`
}

func (c *Counter) add(now time.Time, amount gpu.Num) {
	if amount.OK && !c.Total.OK {
		c.Start = now
		c.OwesZero = true
	}
	c.Total = gpu.SumKnown(c.Total, amount)
}

// Tenant has the counters that outlast workloads. It is part of the stored format.
type Tenant struct {
	TenantKey
	// Active is when it last had a workload.
	Active     time.Time `json:"active"`
	Held       Counter   `json:"held_seconds"`
	Compute    Counter   `json:"compute_seconds"`
	Unmeasured Counter   `json:"unmeasured_seconds"`
	Energy     Counter   `json:"joules"`
}

func (t *Tenant) counters() [4]*Counter {
	return [4]*Counter{&t.Held, &t.Compute, &t.Unmeasured, &t.Energy}
}

// Tenants are sorted by their keys.
type Tenants []Tenant

// Bills are the tenants' counters as they are to be reported, at Time.
type Bills struct {
	Time    time.Time
	Tenants Tenants
}

// Charge adds an interval's records, whose users must have their names. It reports whether a tenant found no room.
func (ts *Tenants) Charge(now time.Time, gpus []GPU) (overflowed bool) {
	ts.dropIdle(now, keepIdleFor)
	for i := range gpus {
		g := &gpus[i]
		for j := range g.Workloads {
			w := &g.Workloads[j]
			if g.Repeated || w.Added == (Usage{}) {
				continue
			}
			key := tenantOf(&w.Identity, g.Device.Model)
			if !ts.makeRoom(now, key) {
				key = TenantKey{Model: key.Model}
				overflowed = true
			}
			ts.charge(now, key, w.Added)
		}
	}
	return overflowed
}

func (ts *Tenants) find(key TenantKey) (int, bool) {
	return slices.BinarySearchFunc(*ts, key, func(t Tenant, key TenantKey) int {
		return cmp.Or(cmp.Compare(t.Model, key.Model), cmp.Compare(t.Namespace, key.Namespace), cmp.Compare(t.Account, key.Account), cmp.Compare(t.User, key.User))
	})
}

func (ts *Tenants) dropIdle(now time.Time, idleFor time.Duration) {
	*ts = slices.DeleteFunc(*ts, func(t Tenant) bool { return now.Sub(t.Active) > idleFor })
}

func (ts *Tenants) makeRoom(now time.Time, key TenantKey) bool {
	if _, found := ts.find(key); found {
		return true
	}
	if len(*ts) >= MaxTenants {
		ts.dropIdle(now, spareAfter)
	}
	return len(*ts) < MaxTenants
}

func (ts *Tenants) charge(now time.Time, key TenantKey, u Usage) {
	at, found := ts.find(key)
	if !found {
		*ts = slices.Insert(*ts, at, Tenant{TenantKey: key})
	}
	t := &(*ts)[at]
	t.Active = now
	t.Held.add(now, u.HeldSeconds)
	t.Compute.add(now, u.ComputeSeconds)
	t.Unmeasured.add(now, u.UnmeasuredSeconds)
	t.Energy.add(now, u.Joules)
}

// Bills returns a copy for a snapshot.
func (ts *Tenants) Bills(now time.Time) Bills {
	bills := Bills{Time: now, Tenants: slices.Clone(*ts)}
	for i := range bills.Tenants {
		for _, c := range bills.Tenants[i].counters() {
			if c.OwesZero && now.Sub(c.Start) < oweZeroFor {
				c.Total.V = 0
			}
		}
	}
	return bills
}

// Delivered says that the pipeline has accepted the bills of a time.
func (ts *Tenants) Delivered(at time.Time) {
	for i := range *ts {
		for _, c := range (*ts)[i].counters() {
			c.OwesZero = c.OwesZero && c.Start.After(at)
		}
	}
}
