//go:build linux && cgo

package nvml

import (
	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const maxLinks = 72

// linkErrorFields are the data-link counters up to NVLink 4, then their successors in NVLink 5.
var linkErrorFields = [...]uint32{
	nvml.FI_DEV_NVLINK_ERROR_DL_REPLAY,
	nvml.FI_DEV_NVLINK_ERROR_DL_RECOVERY,
	nvml.FI_DEV_NVLINK_ERROR_DL_CRC,
	nvml.FI_DEV_NVLINK_COUNT_RCV_ERRORS,
	nvml.FI_DEV_NVLINK_COUNT_LINK_RECOVERY_EVENTS,
}

type link struct {
	// state is whether the link is up; unknown if this reading could not tell.
	state gpu.Opt[bool]
	// errors keeps the last counts, so that a link's sum does not fall when one of them fails.
	errors [len(linkErrorFields)]gpu.Num
}

type linkState struct {
	counted bool
	// answers is set once any link has given its state. From then on, a link that refuses is down.
	answers bool
	links   []link
}

func (d *device) countLinks() {
	if d.links.counted {
		return
	}
	var batch fieldBatch
	d.askField(&batch, nvml.FI_DEV_NVLINK_LINK_COUNT, 0, false, func(n float64) {
		if n >= 0 && n <= maxLinks {
			d.links.links, d.links.counted = make([]link, int(n)), true
		}
	})
	d.send(&batch)
}

func (d *device) askLinks(b *fieldBatch) {
	for i := range d.links.links {
		l := &d.links.links[i]
		// An inactive port refuses fields that an active one has, so only a link that is up can refuse for good.
		b.add(nvml.FI_DEV_NVLINK_GET_STATE, uint32(i), func(v *nvml.FieldValue) {
			l.state = gpu.Opt[bool]{}
			switch ret, state := nvml.Return(v.NvmlReturn), decode(nvml.ValueType(v.ValueType), v.Value); {
			case ret == nvml.SUCCESS && state <= nvml.NVLINK_STATE_SLEEP:
				l.state, d.links.answers = gpu.Some(state != nvml.NVLINK_STATE_INACTIVE), true
			case unsupported(ret):
				l.state = gpu.Some(false)
			}
		})
		if !d.wanted.Fields.Has(gpu.NVLinkErrors) {
			continue
		}
		for n, id := range linkErrorFields {
			q := question{fieldsSymbol, int(id)<<8 | i}
			if d.refused[q] {
				continue
			}
			b.add(id, uint32(i), func(v *nvml.FieldValue) {
				ret, count := nvml.Return(v.NvmlReturn), decode(nvml.ValueType(v.ValueType), v.Value)
				if ret == nvml.SUCCESS && count >= 0 {
					l.errors[n] = gpu.Some(count)
				} else if l.state.V && (unsupported(ret) || ret == nvml.ERROR_INVALID_ARGUMENT) {
					d.refused[q] = true
				}
			})
		}
	}
}

func (s *linkState) report(out *gpu.Reading) {
	up := gpu.Num{OK: s.answers}
	out.LinkErrors = make([]gpu.Num, 0, len(s.links))
	for _, l := range s.links {
		up = gpu.Sum(up, gpu.Num{V: gpu.Flag(l.state.V), OK: l.state.OK})
		old := gpu.SumKnown(gpu.SumKnown(l.errors[0], l.errors[1]), l.errors[2])
		// A driver that has both sets counts the same events in each.
		if successors := gpu.SumKnown(l.errors[3], l.errors[4]); !l.errors[0].OK {
			old = successors.Or(old)
		}
		out.LinkErrors = append(out.LinkErrors, old)
	}
	if up.OK {
		out.Values.Set(gpu.NVLinksUp, up.V)
	}
}
