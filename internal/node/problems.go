package node

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/otel-gpu/nvidiagpureceiver/internal/account"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// problems says what a snapshot lacks because of the driver or the collector's set-up.
func (n *Node) problems(s *Snapshot) []gpu.Problem {
	var problems []gpu.Problem
	for _, d := range n.devices {
		if s.State != gpu.Paused {
			problems = append(problems, d.problems()...)
		}
	}
	slices.SortFunc(problems, func(a, b gpu.Problem) int { return cmp.Compare(a.Subject, b.Subject) })
	problems = append(slices.Clone(n.status.Problems), problems...)
	if !n.options.Wanted.Processes || len(s.GPUs) == 0 || n.cfg.replays() {
		return problems
	}

	if n.noPIDs != nil {
		problems = append(problems, gpu.Warn("process visibility", n.noPIDs.Error()+"."))
	} else if n.ledger.HasHiddenProcesses() {
		problems = append(problems, gpu.Warn("process visibility", fmt.Sprintf(
			"The driver lists processes that are not under %s, so their use goes to nobody. "+
				"Mount the host's /proc there; if it has hidepid, add the collector to its gid.", n.proc.Dir())))
	}
	for i := range s.GPUs {
		for j := range s.GPUs[i].Workloads {
			if w := &s.GPUs[i].Workloads[j]; w.Disputed {
				problems = append(problems, gpu.Warn("ledger of "+w.Identity.Key(), fmt.Sprintf(
					"The memory of %s is left out: the ledger that it keeps for %s holds more than the GPU does.", w.Identity, w.Provider)))
			}
		}
	}
	if socket := n.cfg.onHost(n.cfg.Kubernetes.PodResourcesSocket); s.Kubernetes && socket != "" {
		if _, err := os.Stat(filepath.Dir(socket)); errors.Is(err, fs.ErrNotExist) {
			problems = append(problems, gpu.Warn("kubelet socket", fmt.Sprintf(
				"Pods that hold a GPU without using it are not seen, and nor is free capacity: %s is not there. "+
					"Mount its folder under root_path, or set kubernetes.pod_resources_socket.", socket)))
		}
	}
	if err := n.pods.Err(); err != nil && slices.ContainsFunc(s.GPUs, hasNamelessPod) {
		problems = append(problems, gpu.Warn("pod names", fmt.Sprintf(
			"Pods and containers have no names: %v. Mount /var/log/pods and /var/log/containers under root_path, read-only.", err)))
	}
	return problems
}

func hasNamelessPod(g account.GPU) bool {
	return slices.ContainsFunc(g.Workloads, func(w account.Workload) bool {
		id := w.Identity
		return id.Kind == workload.Kubernetes && (id.Pod == "" || id.PodUID == "" || id.ContainerName == "")
	})
}

func (d *deviceState) problems() []gpu.Problem {
	switch d.fault {
	case gpu.NoFault:
	case gpu.Denied:
		return []gpu.Problem{gpu.Warn("access to "+d.device.UUID,
			fmt.Sprintf("%s may not be read: %s. Give the collector access to its /dev/nvidia* file.", d.device, d.cause))}
	case gpu.Suspended:
		return []gpu.Problem{{
			Subject: "sleep of " + d.device.UUID, Severity: gpu.Note,
			Cause: d.device.String() + " is asleep, and is left alone until something else wakes it.",
		}}
	case gpu.Unexplained:
		return []gpu.Problem{gpu.Warn("quarantine of "+d.device.UUID,
			fmt.Sprintf("%s is left out and probed apart, because %s. Nothing shows yet that the GPU is at fault.", d.device, d.cause))}
	default:
		return []gpu.Problem{{
			Subject: "reading of " + d.device.UUID, Severity: gpu.Error,
			Cause: fmt.Sprintf("%s has failed: %s. Look for Xid errors in the kernel log; it may need a reset.", d.device, d.cause),
		}}
	}
	problems := slices.Clone(d.gaps)
	for _, f := range d.failures {
		remedy := "Its other values are not affected."
		if f.Fault == gpu.Denied {
			remedy = "On a GPU split by MIG that takes the MIG monitor capability (NVIDIA_MIG_MONITOR_DEVICES=all)."
		}
		subject := f.Call + " of " + d.device.UUID
		if !slices.ContainsFunc(problems, func(p gpu.Problem) bool { return p.Subject == subject }) {
			problems = append(problems, gpu.Warn(subject, fmt.Sprintf("%s lacks a value: %v. %s", d.device, &f, remedy)))
		}
	}
	return problems
}
