package allocation

import (
	"fmt"
	"maps"
	"slices"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// maxOversubscription is how many times its card's memory a slice can be before its limit counts as forged.
const maxOversubscription = 10

// Place is a GPU, or a MIG instance of it.
type Place struct {
	GPU      string
	Instance gpu.Opt[int]
}

// Card is a GPU, as far as claims can refer to it.
type Card struct {
	Device    gpu.Device
	Memory    gpu.Num
	Instances []gpu.Instance
	// Watched says that its processes are listed and can be looked up.
	Watched bool
}

// Host answers the questions that claims raise.
type Host interface {
	// Name completes a workload's identity.
	Name(workload.Identity) workload.Identity
	// Pod returns a workload's pod, and whether it is there. That is unknown where pods cannot be listed.
	Pod(workload.Identity) (workload.Pod, gpu.Opt[bool])
	// Owner returns the workload of a live process. It is unknown where PIDs cannot be looked up.
	Owner(pid int) (id workload.Identity, alive gpu.Opt[bool])
}

// Holding is what one workload holds of one place.
type Holding struct {
	Workload workload.Identity
	Place    Place
	Provider string
	Mode     Mode
	// Share is of the place.
	Share  gpu.Num
	Limits Limits
	// Used is from the live slots of the virtualizer's ledger.
	Used Usage
}

// Usage is a workload's use by its virtualizer's account, at one moment.
type Usage struct {
	// Kept says that there is a ledger.
	Kept            bool
	Memory, Compute gpu.Num
	PIDs            []int
}

// Table is who holds what on a node.
type Table struct {
	Holdings []Holding
	// Pending counts the xGPUs whose card is not known yet.
	Pending int
	// Complete says that what is not in Holdings is not held.
	Complete    bool
	Virtualizer bool
	Problems    []gpu.Problem
}

type merger struct {
	Table
	cards []Card
	host  Host
	// doubt is set by a claim that could not be placed: some GPU may be less free than it looks.
	doubt bool
}

// Merge turns the providers' reports into one holding for each workload and place.
func Merge(reports []Report, cards []Card, host Host) Table {
	m := merger{cards: cards, host: host}
	byWorkload := map[string][]Claim{}
	for _, r := range reports {
		m.Complete, m.Virtualizer = m.Complete || r.Complete, m.Virtualizer || r.Virtualizer
		m.Problems = append(m.Problems, r.Problems...)
		for _, c := range r.Claims {
			if c.Workload = host.Name(c.Workload); m.current(c) {
				key := c.Workload.Key()
				byWorkload[key] = append(byWorkload[key], c)
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(byWorkload)) {
		m.settle(byWorkload[key])
	}
	m.Complete = m.Complete && !m.doubt
	return m.Table
}

// current reports whether a claim's workload is still there.
func (m *merger) current(c Claim) bool {
	if c.Authority != FromFolder || c.Workload.Kind != workload.Kubernetes {
		return true
	}
	if _, there := m.host.Pod(c.Workload); there.OK {
		return there.V
	}
	return slices.ContainsFunc(c.Ledger.V, func(s Slot) bool { return m.live(s, c.Workload, false) })
}

// live reports whether a slot's process still runs. A killed process leaves its slot as it was.
func (m *merger) live(s Slot, id workload.Identity, watched bool) bool {
	if s.PID <= 0 {
		return !watched // If it ran, the driver would list it.
	}
	owner, alive := m.host.Owner(s.PID)
	return !alive.OK || alive.V && owner.PodUID == id.PodUID
}

// settle turns one workload's claims into holdings.
func (m *merger) settle(claims []Claim) {
	top := FromDeviceIDs
	for _, c := range claims {
		top = max(top, c.Authority)
		if c.Defect != "" {
			m.warn(c, c.Defect)
		}
	}
	first := len(m.Holdings)
	for _, c := range claims {
		if c.Authority == top {
			m.hold(c, first)
		}
	}
	for _, c := range claims {
		if card, place := m.find(c.Target); card != nil && c.Ledger.OK {
			if h := m.holding(first, place); h != nil {
				h.Used = m.usage(c, card)
			}
		}
	}
}

func (m *merger) warn(c Claim, defect string) {
	m.Problems = append(m.Problems, gpu.Warn(c.Provider+" allocation of "+c.Workload.Key(),
		fmt.Sprintf("What %s says of %s is left out: %s.", c.Provider, c.Workload, defect)))
}

func (m *merger) hold(c Claim, first int) {
	m.Virtualizer = m.Virtualizer || c.Mode == XGPU
	if c.Target == (Target{}) {
		m.doubt = true
		if c.Mode == XGPU && c.Defect == "" {
			m.Pending++
		}
		return
	}
	card, place := m.find(c.Target)
	if card == nil {
		m.Problems = append(m.Problems, gpu.Problem{
			Subject: c.Provider + " device of " + c.Workload.Key(), Severity: gpu.Note,
			Message: fmt.Sprintf("%s holds a device by %s's account that the receiver does not read.", c.Workload.Key(), c.Provider),
		})
		return
	}
	m.place(c, card, place, first)
}

func (m *merger) place(c Claim, card *Card, place Place, first int) {
	h := Holding{Workload: c.Workload, Place: place, Provider: c.Provider, Mode: c.Mode, Share: c.Share, Limits: c.Limits}
	if c.Mode == XGPU {
		h.Share = gpu.Ratio(c.Limits.Memory, card.memoryOf(place))
		if h.Share.V > maxOversubscription {
			m.warn(c, fmt.Sprintf("its memory limit is %.0f times the card's memory", h.Share.V))
			m.doubt = true
			return
		}
	} else if place.Instance.OK && c.Mode == Exclusive {
		h.Mode = MIG
	}
	// Several replicas, or several compute instances, of one place make one holding.
	if have := m.holding(first, place); have == nil {
		m.Holdings = append(m.Holdings, h)
	} else if c.Mode != XGPU {
		have.Share = gpu.Sum(have.Share, h.Share)
		have.Share.V = min(have.Share.V, 1)
	}
}

// holding finds a place among the holdings from first on.
func (m *merger) holding(first int, place Place) *Holding {
	for i := first; i < len(m.Holdings); i++ {
		if m.Holdings[i].Place == place {
			return &m.Holdings[i]
		}
	}
	return nil
}

func (m *merger) usage(c Claim, card *Card) Usage {
	u := Usage{Kept: true, Memory: gpu.Some(0.0), Compute: gpu.Some(0.0)}
	for _, s := range c.Ledger.V {
		if m.live(s, c.Workload, card.Watched) {
			u.Memory, u.Compute, u.PIDs = gpu.Sum(u.Memory, s.Memory), gpu.Sum(u.Compute, s.Compute), append(u.PIDs, s.PID)
		}
	}
	return u
}
