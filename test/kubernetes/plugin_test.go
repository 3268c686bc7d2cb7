// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build kubernetes

package kubernetes

import (
	"context"
	"fmt"
	"net"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	deviceplugin "k8s.io/kubelet/pkg/apis/deviceplugin/v1beta1"

	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

const registrationSocket = deviceplugin.KubeletSocket

// plugin is a device plugin that offers ids with nothing behind them.
type plugin struct {
	deviceplugin.UnimplementedDevicePluginServer
	resource string
	ids      []string
	server   *grpc.Server
}

// offer gives the node a resource until the test ends.
func offer(t *testing.T, resource string, ids ...string) *plugin {
	t.Helper()
	p := &plugin{resource: resource, ids: ids}
	p.register(t)
	t.Cleanup(func() {
		p.server.Stop()
		// Otherwise the next test could take these devices for its own.
		p.awaitAllocatable(t, 0)
	})
	return p
}

// replicas names the parts of a GPU, as a plugin that shares it does.
func replicas(uuid, separator string, count int) (ids []string) {
	for i := range count {
		ids = append(ids, fmt.Sprint(uuid, separator, i))
	}
	return ids
}

// register must be called again when the kubelet has restarted, since it deletes the plugins' sockets.
func (p *plugin) register(t *testing.T) {
	t.Helper()
	if p.server != nil {
		p.server.Stop()
	}
	endpoint := path.Base(p.resource) + ".sock"
	listener, err := (&net.ListenConfig{}).Listen(t.Context(), "unix", path.Join(deviceplugin.DevicePluginPath, endpoint))
	require.NoError(t, err)
	server := grpc.NewServer()
	deviceplugin.RegisterDevicePluginServer(server, p)
	go func() { _ = server.Serve(listener) }() // If it fails, so does the registration.
	p.server = server

	kubelet, err := grpc.NewClient("unix://"+registrationSocket, grpc.WithTransportCredentials(insecure.NewCredentials()))
	require.NoError(t, err)
	defer kubelet.Close()
	_, err = deviceplugin.NewRegistrationClient(kubelet).Register(t.Context(),
		&deviceplugin.RegisterRequest{Version: deviceplugin.Version, Endpoint: endpoint, ResourceName: p.resource})
	require.NoError(t, err)
	p.awaitAllocatable(t, len(p.ids))
}

func (p *plugin) awaitAllocatable(t *testing.T, count int) {
	t.Helper()
	cluster.kubectl(t, "wait", "node/"+nodeName, "--timeout="+harness.Timeout.String(),
		fmt.Sprintf("--for=jsonpath={.status.allocatable.%s}=%d", strings.ReplaceAll(p.resource, ".", `\.`), count))
}

func (*plugin) GetDevicePluginOptions(context.Context, *deviceplugin.Empty) (*deviceplugin.DevicePluginOptions, error) {
	return &deviceplugin.DevicePluginOptions{GetPreferredAllocationAvailable: true}, nil
}

func (p *plugin) ListAndWatch(_ *deviceplugin.Empty, stream deviceplugin.DevicePlugin_ListAndWatchServer) error {
	list := &deviceplugin.ListAndWatchResponse{}
	for _, id := range p.ids {
		list.Devices = append(list.Devices, &deviceplugin.Device{ID: id, Health: deviceplugin.Healthy})
	}
	if err := stream.Send(list); err != nil {
		return err
	}
	<-stream.Context().Done()
	return nil
}

// GetPreferredAllocation asks for the lowest free ids, so that a test knows which ones a pod gets.
func (*plugin) GetPreferredAllocation(_ context.Context, request *deviceplugin.PreferredAllocationRequest) (*deviceplugin.PreferredAllocationResponse, error) {
	response := &deviceplugin.PreferredAllocationResponse{}
	for _, container := range request.ContainerRequests {
		slices.Sort(container.AvailableDeviceIDs)
		response.ContainerResponses = append(response.ContainerResponses,
			&deviceplugin.ContainerPreferredAllocationResponse{DeviceIDs: container.AvailableDeviceIDs[:container.AllocationSize]})
	}
	return response, nil
}

func (*plugin) Allocate(_ context.Context, request *deviceplugin.AllocateRequest) (*deviceplugin.AllocateResponse, error) {
	response := &deviceplugin.AllocateResponse{}
	for range request.ContainerRequests {
		response.ContainerResponses = append(response.ContainerResponses, &deviceplugin.ContainerAllocateResponse{})
	}
	return response, nil
}
