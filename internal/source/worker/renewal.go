package worker

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// renewal notices what a running worker cannot: its library never unloads, and lists the GPUs only when it starts.
type renewal struct {
	library, gpuFolder string
	// seen is how the two looked when the worker started.
	seen string
	// trial is a second worker. The first stays until that one works, since a new library needs its own kernel module.
	trial <-chan opened
	retry retry
}

func (r *renewal) begin(library, gpuFolder string) {
	r.library, r.gpuFolder, r.retry = library, gpuFolder, retry{}
	r.seen = r.look()
}

func (r *renewal) look() (state string) {
	if info, err := os.Stat(r.library); err == nil {
		state = fmt.Sprint(info.Size(), info.ModTime().UnixNano())
	}
	gpus, _ := os.ReadDir(r.gpuFolder) // A container may not see it.
	for _, entry := range gpus {
		state += " " + entry.Name()
	}
	return state
}

// renew tries a new worker when the library or the GPUs have changed, and hands over to it if it starts.
func (s *Supervisor) renew(ctx context.Context, depth gpu.Depth) {
	r := &s.renewal
	select {
	case o := <-r.trial:
		if r.trial = nil; o.problem != "" || s.main == nil {
			if r.retry.failed(longestProbeDelay); o.child != nil {
				o.child.kill()
				s.abandoned = append(s.abandoned, o.child)
			}
			return
		}
		s.replace("the library or the set of GPUs has changed")
		ready := make(chan opened, 1)
		ready <- o
		s.starting = ready
	default:
		if s.main == nil || r.trial != nil || depth != gpu.Full || !r.retry.due() || r.look() == r.seen {
			return
		}
		if s.abandoned = slices.DeleteFunc(s.abandoned, (*child).gone); len(s.abandoned) < maxUnkillable {
			r.trial = s.launch(ctx)
		}
	}
}
