// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package sim

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	podresources "k8s.io/kubelet/pkg/apis/podresources/v1"
)

const kubeletSocket = "var/lib/kubelet/pod-resources/kubelet.sock"

// kubeletServer serves the PodResources API.
type kubeletServer struct {
	podresources.UnimplementedPodResourcesListerServer
	server   *grpc.Server
	replies  atomic.Pointer[kubeletReplies]
	requests atomic.Int64
}

type kubeletReplies struct {
	fault       string
	list        podresources.ListPodResourcesResponse
	allocatable podresources.AllocatableResourcesResponse
}

func (k *kubeletServer) apply(root string, s *Scenario) error {
	if s.Kubelet.IDs == "" || s.Kubelet.Fault == "down" {
		k.stop()
		return nil
	}
	if styles := []string{"nvidia", "gke", "dra", "hami"}; !slices.Contains(styles, s.Kubelet.IDs) {
		return fmt.Errorf("kubelet.ids: %q is not one of %v", s.Kubelet.IDs, styles)
	}
	if k.replies.Store(s.kubeletReplies()); k.server != nil {
		return nil
	}
	socket := filepath.Join(root, kubeletSocket)
	for _, dir := range []string{filepath.Dir(socket), filepath.Join(root, "var/log/pods"), filepath.Join(root, "var/log/containers")} {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
	}
	listener, err := (&net.ListenConfig{}).Listen(context.Background(), "unix", socket)
	if err != nil {
		return err
	}
	server := grpc.NewServer()
	podresources.RegisterPodResourcesListerServer(server, k)
	go func() { _ = server.Serve(listener) }() // It returns when it is stopped.
	k.server = server
	return nil
}

func (k *kubeletServer) stop() {
	if k.server != nil {
		k.server.Stop()
		k.server = nil
	}
}

func (k *kubeletServer) admit(ctx context.Context) error {
	for k.replies.Load().fault == "hang" && ctx.Err() == nil {
		time.Sleep(20 * time.Millisecond)
	}
	if k.replies.Load().fault == "rate_limit" && k.requests.Add(1)%3 != 0 {
		return status.Error(codes.ResourceExhausted, "rejected by rate limit")
	}
	return ctx.Err()
}

func (k *kubeletServer) List(ctx context.Context, _ *podresources.ListPodResourcesRequest) (*podresources.ListPodResourcesResponse, error) {
	err := k.admit(ctx)
	return &k.replies.Load().list, err
}

func (k *kubeletServer) GetAllocatableResources(ctx context.Context, _ *podresources.AllocatableResourcesRequest) (*podresources.AllocatableResourcesResponse, error) {
	err := k.admit(ctx)
	return &k.replies.Load().allocatable, err
}

func (s *Scenario) kubeletReplies() *kubeletReplies {
	r := &kubeletReplies{fault: s.Kubelet.Fault}
	for i, g := range s.GPUs {
		offered := []Hold{{GPU: i}}
		if g.MIG != nil {
			offered = nil
		}
		for _, in := range g.MIG {
			for part := range max(in.ComputeInstances, 1) {
				offered = append(offered, Hold{GPU: i, Instance: in.ID, ComputeInstance: part})
			}
		}
		for _, h := range offered {
			r.allocatable.Devices = append(r.allocatable.Devices, s.pluginDevices(h, 0, max(g.Replicas, 1))...)
		}
	}
	taken := 0
	for _, w := range s.Workloads {
		if w.Pod == "" || w.Deleted || r.fault == "empty" {
			continue
		}
		c := &podresources.ContainerResources{Name: w.Container}
		for _, h := range w.Holds {
			c.Devices = append(c.Devices, s.pluginDevices(h, taken, max(h.Replicas, 1))...)
			taken = taken + max(h.Replicas, 1)
			if s.Kubelet.IDs == "dra" {
				c.DynamicResources = append(c.DynamicResources, &podresources.DynamicResource{
					ClaimResources: []*podresources.ClaimResource{{DriverName: "gpu.nvidia.com", PoolName: s.Name, DeviceName: s.draName(h)}},
				})
			}
		}
		r.list.PodResources = append(r.list.PodResources,
			&podresources.PodResources{Namespace: w.Namespace, Name: w.Pod, Containers: []*podresources.ContainerResources{c}})
	}
	if s.Kubelet.PaddingMiB > 0 {
		r.list.PodResources = append(r.list.PodResources, &podresources.PodResources{Name: strings.Repeat("x", s.Kubelet.PaddingMiB*mib)})
	}
	return r
}

// instanceOf returns the MIG instance of an allocation, and its first MIG slice.
func (s *Scenario) instanceOf(h Hold) (_ Instance, start int, ok bool) {
	for _, in := range s.GPUs[h.GPU].MIG {
		if in.ID == h.Instance {
			return in, start, true
		}
		start += in.Slices
	}
	return Instance{}, 0, false
}

func (s *Scenario) draName(h Hold) string {
	if in, start, ok := s.instanceOf(h); ok {
		return fmt.Sprintf("gpu-%d-mig-%dg%dgb-9-%d", h.GPU, in.Slices, migMemory(in.Slices)>>30, start)
	}
	return fmt.Sprint("gpu-", h.GPU)
}

// pluginDevices returns count ids of a device, each in an entry of its own, as the kubelet does.
func (s *Scenario) pluginDevices(h Hold, first, count int) (devices []*podresources.ContainerDevices) {
	in, _, mig := s.instanceOf(h)
	id := s.UUID(h.GPU)
	separator := "::"
	shared := s.GPUs[h.GPU].Replicas > 0
	switch s.Kubelet.IDs {
	case "dra":
		return nil
	case "hami":
		id = s.UUID(0)
		separator = "-"
		shared = true
	case "gke":
		if id, separator = fmt.Sprint("nvidia", h.GPU), "/vgpu"; mig {
			id += fmt.Sprint("/gi", in.ID)
		}
	default:
		if mig {
			id = s.MIGUUID(h.GPU, in, h.ComputeInstance)
		}
	}
	for n := range count {
		entry := &podresources.ContainerDevices{ResourceName: "nvidia.com/gpu", DeviceIds: []string{id}}
		if shared {
			entry.DeviceIds[0] += fmt.Sprint(separator, first+n)
		}
		devices = append(devices, entry)
	}
	return devices
}
