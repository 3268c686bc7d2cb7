// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package kubelet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	podresources "k8s.io/kubelet/pkg/apis/podresources/v1"
)

const (
	// maxKept bounds the bytes that are kept of a reply. Each piece counts for pieceCost more than its own length.
	maxKept   = 16 << 20
	pieceCost = 64
	// maxName is more than any name or id has. A longer one reads as empty.
	maxName = 4096
)

// The field numbers of the PodResources API.
const (
	listPods, offerDevices                        = 1, 1
	podName, podNamespace, podContainers          = 1, 2, 3
	containerName, containerDevices, containerDRA = 1, 2, 5
	devicesResource, devicesID                    = 1, 2
)

// codec decodes the kubelet's replies as they lie in gRPC's buffers, and keeps only the ids that name a GPU.
// Some plugins offer an id for each MiB, and decoding such a reply whole takes five times its size.
type codec struct{}

func (codec) Name() string { return "proto" }

// Marshal is for the requests, which are empty.
func (codec) Marshal(any) (mem.BufferSlice, error) { return nil, nil }

func (codec) Unmarshal(data mem.BufferSlice, into any) error {
	d := decoder{in: data.Reader()}
	defer d.in.Close()
	switch reply := into.(type) {
	case *podresources.ListPodResourcesResponse:
		d.fields(0, func(number protowire.Number, end int) {
			if number == listPods {
				reply.PodResources = append(reply.PodResources, d.pod(end))
			}
		})
	case *podresources.AllocatableResourcesResponse:
		seen := map[string]bool{}
		d.fields(0, func(number protowire.Number, end int) {
			if number == offerDevices {
				reply.Devices = append(reply.Devices, d.devices(end, seen)...)
			}
		})
	}
	return d.err
}

// decoder reads protobuf's wire format. A position is the number of bytes that are left after it.
type decoder struct {
	in   *mem.Reader
	kept int
	// err is the first error, after which nothing more is read.
	err error
}

func (d *decoder) fail(err error) {
	if d.err == nil {
		d.err = err
	}
}

func (d *decoder) varint() uint64 {
	value, err := binary.ReadUvarint(d.in)
	d.fail(err)
	return value
}

// fields calls read for each string or message up to end, and skips what that leaves.
func (d *decoder) fields(end int, read func(number protowire.Number, end int)) {
	for d.err == nil && d.in.Remaining() > end {
		number, wireType := protowire.DecodeTag(d.varint())
		size := d.sizeOf(wireType)
		if size > uint64(max(d.in.Remaining()-end, 0)) {
			d.fail(io.ErrUnexpectedEOF)
			return
		}
		fieldEnd := d.in.Remaining() - int(size)
		if wireType == protowire.BytesType {
			read(number, fieldEnd)
		}
		_, err := d.in.Discard(max(d.in.Remaining()-fieldEnd, 0))
		d.fail(err)
	}
}

// sizeOf returns how many bytes of a field are left.
func (d *decoder) sizeOf(wireType protowire.Type) uint64 {
	switch wireType {
	case protowire.BytesType:
		return d.varint()
	case protowire.VarintType:
		d.varint()
	case protowire.Fixed32Type:
		return 4
	case protowire.Fixed64Type:
		return 8
	default:
		d.fail(errors.New("it is not protobuf"))
	}
	return 0
}

func (d *decoder) keep(size int) bool {
	d.kept += size + pieceCost
	if d.kept > maxKept {
		d.fail(fmt.Errorf("its pods and GPU ids take more than the limit of %d MiB", maxKept>>20))
	}
	return d.err == nil
}

func (d *decoder) bytes(end int) []byte {
	data := make([]byte, d.in.Remaining()-end)
	_, err := io.ReadFull(d.in, data)
	d.fail(err)
	return data
}

func (d *decoder) name(end int) string {
	if d.in.Remaining()-end > maxName {
		return ""
	}
	return strings.ToValidUTF8(string(d.bytes(end)), "?")
}

func (d *decoder) pod(end int) *podresources.PodResources {
	pod := &podresources.PodResources{}
	d.fields(end, func(number protowire.Number, end int) {
		switch number {
		case podName:
			pod.Name = d.name(end)
		case podNamespace:
			pod.Namespace = d.name(end)
		case podContainers:
			pod.Containers = append(pod.Containers, d.container(end))
		}
	})
	d.keep(len(pod.Name) + len(pod.Namespace))
	return pod
}

func (d *decoder) container(end int) *podresources.ContainerResources {
	container := &podresources.ContainerResources{}
	seen := map[string]bool{}
	d.fields(end, func(number protowire.Number, end int) {
		switch {
		case number == containerName:
			container.Name = d.name(end)
		case number == containerDevices:
			container.Devices = append(container.Devices, d.devices(end, seen)...)
		case number == containerDRA && d.keep(d.in.Remaining()-end):
			claim := &podresources.DynamicResource{}
			d.fail(proto.Unmarshal(d.bytes(end), claim))
			container.DynamicResources = append(container.DynamicResources, claim)
		}
	})
	d.keep(len(container.Name))
	return container
}

// devices returns an entry for each id that names a GPU, and for the first other id of each resource. seen holds the
// resources that have had one.
func (d *decoder) devices(end int, seen map[string]bool) []*podresources.ContainerDevices {
	var entries []*podresources.ContainerDevices
	var resource string
	d.fields(end, func(number protowire.Number, end int) {
		if number == devicesResource {
			resource = d.name(end)
		}
		onlyTokens := hasPrefix(resource, tokenResources)
		if number != devicesID || onlyTokens && seen[resource] {
			return
		}
		id := d.name(end)
		if _, namesGPU := parseID(id); !namesGPU || onlyTokens {
			if seen[resource] {
				return
			}
			seen[resource] = true
		}
		if d.keep(len(resource) + len(id)) {
			entries = append(entries, &podresources.ContainerDevices{ResourceName: resource, DeviceIds: []string{id}})
		}
	})
	return entries
}
