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

// apply sets the replies, and starts or stops the server as the scenario says.
func (k *kubeletServer) apply(root string, s *Scenario) error {
	if s.Kubelet.IDs == "" || s.Kubelet.Fault == "down" {
		k.stop()
		return nil
	}
	styles := []string{"nvidia", "gke", "dra", "hami"}
	if !slices.Contains(styles, s.Kubelet.IDs) {
		return fmt.Errorf("kubelet.ids: %q is not one of %v", s.Kubelet.IDs, styles)
	}
	k.replies.Store(s.kubeletReplies())
	if k.server != nil {
		return nil
	}
	return k.start(root)
}

func (k *kubeletServer) start(root string) error {
	for _, dir := range []string{filepath.Dir(kubeletSocket), "var/log/pods", "var/log/containers"} {
		if err := os.MkdirAll(filepath.Join(root, dir), 0o755); err != nil {
			return err
		}
	}
	listener, err := (&net.ListenConfig{}).Listen(context.Background(), "unix", filepath.Join(root, kubeletSocket))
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

// admit plays the scenario's fault on a request.
func (k *kubeletServer) admit(ctx context.Context) error {
	for k.replies.Load().fault == "hang" && ctx.Err() == nil {
		time.Sleep(20 * time.Millisecond)
	}
	if k.replies.Load().fault == "slow" {
		time.Sleep(1200 * time.Millisecond)
	}
	if k.replies.Load().fault == "rate_limit" {
		request := k.requests.Add(1)
		if request%3 != 0 {
			return status.Error(codes.ResourceExhausted, "rejected by rate limit")
		}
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
		for _, h := range s.offeredDevices(i) {
			r.allocatable.Devices = append(r.allocatable.Devices, s.pluginDevices(h, 0, max(g.Replicas, 1))...)
		}
	}
	if r.fault != "empty" {
		r.list.PodResources = s.podResources()
	}
	if s.Kubelet.PaddingMiB > 0 {
		padding := &podresources.PodResources{Name: strings.Repeat("x", s.Kubelet.PaddingMiB*mib)}
		r.list.PodResources = append(r.list.PodResources, padding)
	}
	return r
}

// offeredDevices returns what the device plugin offers of a GPU: the whole of it, or each of its compute instances.
func (s *Scenario) offeredDevices(gpu int) []Hold {
	instances := s.GPUs[gpu].MIG
	if instances == nil {
		return []Hold{{GPU: gpu}}
	}
	var offered []Hold
	for _, in := range instances {
		for part := range max(in.ComputeInstances, 1) {
			offered = append(offered, Hold{GPU: gpu, Instance: in.ID, ComputeInstance: part})
		}
	}
	return offered
}

// podResources lists the allocations of each pod. No two allocations get the same replica.
func (s *Scenario) podResources() []*podresources.PodResources {
	var pods []*podresources.PodResources
	nextReplica := 0
	for _, w := range s.Workloads {
		if w.Pod == "" || w.Deleted {
			continue
		}
		c := &podresources.ContainerResources{Name: w.Container}
		for _, h := range w.Holds {
			replicas := max(h.Replicas, 1)
			c.Devices = append(c.Devices, s.pluginDevices(h, nextReplica, replicas)...)
			nextReplica += replicas
			if s.Kubelet.IDs == "dra" {
				c.DynamicResources = append(c.DynamicResources, s.draResource(h))
			}
		}
		pods = append(pods, &podresources.PodResources{Namespace: w.Namespace, Name: w.Pod, Containers: []*podresources.ContainerResources{c}})
	}
	return pods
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

func (s *Scenario) draResource(h Hold) *podresources.DynamicResource {
	claim := &podresources.ClaimResource{DriverName: "gpu.nvidia.com", PoolName: s.Name, DeviceName: s.draName(h)}
	return &podresources.DynamicResource{ClaimResources: []*podresources.ClaimResource{claim}, ClaimName: claim.DeviceName}
}

func (s *Scenario) draName(h Hold) string {
	if in, start, ok := s.instanceOf(h); ok {
		return fmt.Sprintf("gpu-%d-mig-%dg%dgb-9-%d", h.GPU, in.Slices, migMemory(in.Slices)>>30, start)
	}
	return fmt.Sprint("gpu-", h.GPU)
}

// pluginDevices returns count ids of a device, each in an entry of its own, as the kubelet does.
func (s *Scenario) pluginDevices(h Hold, firstReplica, count int) (devices []*podresources.ContainerDevices) {
	if s.Kubelet.IDs == "dra" {
		return nil
	}
	for n := range count {
		id := s.pluginID(h, firstReplica+n)
		devices = append(devices, &podresources.ContainerDevices{ResourceName: "nvidia.com/gpu", DeviceIds: []string{id}})
	}
	return devices
}

// pluginID is the device plugin's id for a device, or for one replica of it if it is shared.
func (s *Scenario) pluginID(h Hold, replica int) string {
	in, _, mig := s.instanceOf(h)
	shared := s.GPUs[h.GPU].Replicas > 0
	switch s.Kubelet.IDs {
	case "hami":
		return fmt.Sprint(s.UUID(0), "-", replica)
	case "gke":
		id := fmt.Sprint("nvidia", h.GPU)
		if mig {
			id += fmt.Sprint("/gi", in.ID)
		}
		if shared {
			id += fmt.Sprint("/vgpu", replica)
		}
		return id
	default:
		id := s.UUID(h.GPU)
		if mig {
			id = s.MIGUUID(h.GPU, in, h.ComputeInstance)
		}
		if shared {
			id += fmt.Sprint("::", replica)
		}
		return id
	}
}
