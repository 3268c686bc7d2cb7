package node

import (
	"cmp"
	"slices"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation/flexai"
	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation/hami"
	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation/huawei"
	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation/kubelet"
	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation/podspec"
	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation/slurm"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

func (n *Node) providers() []allocation.Provider {
	if !n.options.Wanted.Processes || n.cfg.replays() {
		return nil
	}
	cfg := &n.cfg
	providers := []allocation.Provider{hami.Provider{Root: cfg.RootPath, Dirs: cfg.XGPU.HAMiDirs}, flexai.Provider{Root: cfg.RootPath}}
	if socket := cfg.onHost(cfg.Kubernetes.PodResourcesSocket); socket != "" {
		providers = append(providers, kubelet.New(socket))
	}
	if cfg.Kubernetes.WatchPods {
		providers = append(providers, podspec.Start(n.name, podspec.Options{
			Labels: cfg.Kubernetes.PodLabels, VolcanoMemoryFactor: cfg.XGPU.VolcanoMemoryFactor,
		}))
	}
	if cfg.ReadEnviron || cfg.Slurm.JobMappingDir != "" {
		providers = append(providers, slurm.New(n.proc, cfg.ReadEnviron, cfg.onHost(cfg.Slurm.JobMappingDir)))
	}
	if cfg.ReadEnviron {
		providers = append(providers, huawei.New(n.proc))
	}
	return providers
}

// tableHost answers the questions of one allocation table.
type tableHost struct {
	*Node
	places map[string][]allocation.DeviceID
}

func (h *tableHost) Learn(known []workload.Identity) { h.pods.Learn(known) }

func (h *tableHost) Name(id workload.Identity) workload.Identity { return h.pods.Name(id) }

func (h *tableHost) Pod(id workload.Identity) (workload.Pod, gpu.Opt[bool]) {
	pod, found := h.pods.Find(id)
	return pod, gpu.Opt[bool]{V: found, OK: found || h.pods.Listed()}
}

func (h *tableHost) Owner(pid int) (workload.Identity, gpu.Opt[bool]) {
	if h.noPIDs != nil {
		return workload.Identity{}, gpu.Opt[bool]{}
	}
	p, ok := h.resolver.Lookup(pid)
	return p.Workload, gpu.Some(ok && !p.Gone)
}

func (h *tableHost) Places(id workload.Identity) []allocation.DeviceID {
	// A container whose name cannot be read stands for any of its pod's.
	anyOfPod := func(id workload.Identity) string { return "pod/" + id.PodUID }
	if h.places == nil {
		h.places = map[string][]allocation.DeviceID{}
		for _, seen := range h.ledger.Sightings() {
			named := h.Name(*seen.Workload)
			key := named.Key()
			if named.Kind == workload.Kubernetes && named.ContainerName == "" {
				key = anyOfPod(named)
			}
			h.places[key] = append(h.places[key], seen.Device)
		}
		for _, devices := range h.places {
			slices.SortFunc(devices, func(a, b allocation.DeviceID) int {
				return cmp.Or(cmp.Compare(a.GPU, b.GPU), allocation.ByInstance(a.Instance, b.Instance))
			})
		}
	}
	if places := h.places[id.Key()]; places != nil {
		return places
	}
	return h.places[anyOfPod(id)]
}
