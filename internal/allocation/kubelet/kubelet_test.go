// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package kubelet

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	podresources "k8s.io/kubelet/pkg/apis/podresources/v1"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/host"
)

// fakeKubelet answers on a socket. Without an offer it is a kubelet from before 1.23.
type fakeKubelet struct {
	podresources.UnimplementedPodResourcesListerServer
	pods  []*podresources.PodResources
	offer []*podresources.ContainerDevices
}

func (k fakeKubelet) List(context.Context, *podresources.ListPodResourcesRequest) (*podresources.ListPodResourcesResponse, error) {
	return &podresources.ListPodResourcesResponse{PodResources: k.pods}, nil
}

func (k fakeKubelet) GetAllocatableResources(
	context.Context, *podresources.AllocatableResourcesRequest,
) (*podresources.AllocatableResourcesResponse, error) {
	if k.offer == nil {
		return nil, status.Error(codes.Unimplemented, "unknown method")
	}
	return &podresources.AllocatableResourcesResponse{Devices: k.offer}, nil
}

// serve returns a function that stops the kubelet and removes its socket.
func (k fakeKubelet) serve(t *testing.T, socket string) (stop func()) {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "unix", socket)
	require.NoError(t, err)
	server := grpc.NewServer()
	podresources.RegisterPodResourcesListerServer(server, k)
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(listener) })
	stop = func() {
		server.Stop()
		serving.Wait()
	}
	t.Cleanup(stop)
	return stop
}

func newProvider(t *testing.T) *Provider {
	t.Helper()
	// A socket's path is limited to about 100 bytes, which t.TempDir can exceed.
	dir, err := os.MkdirTemp("", "kubelet")
	require.NoError(t, err)
	p := New(Options{Socket: host.Path{Root: dir, Name: "/kubelet.sock"}})
	p.socket = filepath.Join(dir, "kubelet.sock")
	t.Cleanup(func() {
		assert.NoError(t, p.Close())
		assert.NoError(t, os.RemoveAll(dir))
	})
	return p
}

func read(t *testing.T, p *Provider) allocation.Report {
	t.Helper()
	report, err := p.Read(t.Context())
	require.NoError(t, err)
	return report
}

func (k fakeKubelet) report(t *testing.T) allocation.Report {
	t.Helper()
	p := newProvider(t)
	k.serve(t, p.socket)
	return read(t, p)
}

func TestNodeWithoutAKubeletHasAnEmptyReport(t *testing.T) {
	assert.Zero(t, read(t, newProvider(t)))
}

func TestGPUsAreFreeOnlyWhereTheKubeletHandsThemOut(t *testing.T) {
	assert.True(t, fakeKubelet{offer: gpus(gpuUUID)}.report(t).Complete)
	assert.True(t, fakeKubelet{pods: pods(podWith("a", gpuUUID))}.report(t).Complete)
	assert.False(t, fakeKubelet{offer: []*podresources.ContainerDevices{{ResourceName: "rdma/hca", DeviceIds: []string{"0"}}}}.report(t).Complete)
}

func TestShareOfReplicasComesFromTheOffer(t *testing.T) {
	k := fakeKubelet{pods: pods(podWith("a", gpuUUID+"::0", gpuUUID+"::1", gpuUUID+"::2"))}
	claims := k.report(t).Claims
	require.Len(t, claims, 1)
	assert.Equal(t, allocation.TimeSlicing, claims[0].Mode)
	assert.Zero(t, claims[0].Share, "an old kubelet does not say what it offers")

	k.offer = gpus(gpuUUID+"::0", gpuUUID+"::1", gpuUUID+"::2", gpuUUID+"::3")
	assert.Equal(t, gpu.Some(0.75), k.report(t).Claims[0].Share)
}

func TestSocketThatHasGoneIsAnOutage(t *testing.T) {
	p := newProvider(t)
	stop := fakeKubelet{}.serve(t, p.socket)
	read(t, p)
	stop()
	_, err := p.Read(t.Context())
	assert.ErrorContains(t, err, "nothing answers on "+p.socket)
}

func TestPodThatARestartedKubeletLacksIsGoneOnlyAfterTheWarmUp(t *testing.T) {
	p := newProvider(t)
	stop := fakeKubelet{pods: pods(podWith("a", gpuUUID))}.serve(t, p.socket)
	require.Len(t, read(t, p).Claims, 1)
	stop()
	require.NoError(t, p.Close())

	fakeKubelet{}.serve(t, p.socket)
	// File times are too coarse to tell the two sockets apart.
	require.NoError(t, os.Chtimes(p.socket, time.Time{}, time.Now().Add(time.Minute)))
	_, err := p.Read(t.Context())
	require.ErrorContains(t, err, "it has restarted")

	p.warmUpEnd = p.warmUpEnd.Add(-30 * time.Second)
	report := read(t, p)
	assert.Empty(t, report.Claims)
	assert.True(t, report.Complete)
}

func TestOnlyTheRateLimitIsTriedAgain(t *testing.T) {
	for text, want := range map[string]struct {
		tries   int
		message string
	}{
		"rejected by rate limit":           {tries: 6, message: "its rate limit refuses every request"},
		"received message larger than max": {tries: 1, message: "its reply is larger than the limit of 64 MiB"},
	} {
		synctest.Test(t, func(t *testing.T) {
			tries := 0
			refuse := func(context.Context, string, ...grpc.CallOption) (string, error) {
				tries++
				return "", status.Error(codes.ResourceExhausted, text)
			}
			_, err := call(t.Context(), refuse, "request")
			assert.Equal(t, want.tries, tries, text)
			assert.ErrorContains(t, New(Options{}).explain(err), want.message)
		})
	}
}
