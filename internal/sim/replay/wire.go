// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package replay

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"math"
	"net"
	"sync"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source/nvml"
)

// The two headers are laid out as in libreplay/forward.h. Each is followed by Count words.
type requestHeader struct {
	Function                       [64]byte
	GPU, Slot                      int64
	Argument, Object, Older, Count uint64
}

type replyHeader struct {
	Return int64
	Text   [96]byte
	Count  uint64
}

const (
	maxIDs   = 1024
	maxWords = 16384
	// crashedReturn makes the library crash.
	crashedReturn = -1
)

// Serve answers the library until ctx ends, and closes the listener.
func (p *Player) Serve(ctx context.Context, listener net.Listener) {
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	var connections sync.WaitGroup
	defer connections.Wait()
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		connections.Go(func() { p.serveThread(ctx, conn) })
	}
}

// serveThread answers the calls on one connection, in turn.
func (p *Player) serveThread(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	defer stop()
	in := bufio.NewReader(conn)
	for {
		call, err := readCall(in)
		if err != nil {
			return
		}
		answer, crashed := p.Play(ctx, call)
		if crashed {
			answer.Return = crashedReturn
		}
		if err := writeAnswer(conn, &answer); err != nil {
			return
		}
	}
}

func readCall(in io.Reader) (nvml.Call, error) {
	var h requestHeader
	if err := binary.Read(in, binary.NativeEndian, &h); err != nil {
		return nvml.Call{}, err
	}
	name, _, _ := bytes.Cut(h.Function[:], []byte{0})
	c := nvml.Call{Function: nvml.Function(name), Argument: h.Argument, Object: nvml.Object(h.Object), Older: nvml.Object(h.Older)}
	if h.GPU >= 0 {
		c.GPU = gpu.Some(int(h.GPU))
	}
	if h.Slot >= 0 {
		c.Slot = gpu.Some(int(h.Slot))
	}
	ids := make([]uint64, min(h.Count, maxIDs))
	err := binary.Read(in, binary.NativeEndian, ids)
	for _, id := range ids {
		c.FieldIDs = append(c.FieldIDs, nvml.FieldID{ID: uint32(id), Scope: uint32(id >> 32)})
		c.MetricIDs = append(c.MetricIDs, uint32(id))
	}
	return c, err
}

func writeAnswer(out io.Writer, a *nvml.Answer) error {
	words := wordsOf(a)
	words = words[:min(len(words), maxWords)]
	h := replyHeader{Return: int64(a.Return), Count: uint64(len(words))}
	copy(h.Text[:len(h.Text)-1], a.Text)
	message, err := binary.Append(nil, binary.NativeEndian, &h)
	if err != nil {
		return err
	}
	for _, word := range words {
		message = binary.NativeEndian.AppendUint64(message, word)
	}
	_, err = out.Write(message)
	return err
}

// wordsOf flattens the one part that an answer has. A part that is all zeros needs no words.
func wordsOf(a *nvml.Answer) []uint64 {
	switch {
	case a.Value != 0:
		return []uint64{uint64(a.Value)}
	case a.Made != 0:
		return []uint64{uint64(a.Made)}
	case a.Memory != nvml.Memory{}:
		return []uint64{a.Memory.Total, a.Memory.Reserved, a.Memory.Used, a.Memory.Free}
	case a.Rates != nvml.Rates{}:
		return []uint64{uint64(a.Rates.GPU), uint64(a.Rates.Memory)}
	case a.Fabric != nvml.Fabric{}:
		return []uint64{uint64(a.Fabric.State), uint64(a.Fabric.Status), uint64(a.Fabric.HealthMask), uint64(a.Fabric.HealthSummary)}
	case a.Attributes != nvml.Attributes{}:
		return []uint64{uint64(a.Attributes.SMs), uint64(a.Attributes.Slices)}
	case a.Event != nvml.Event{}:
		return []uint64{uint64(a.Event.GPU.V), a.Event.Type, a.Event.Data, uint64(a.Event.Instance)}
	default:
		return listOf(a)
	}
}

func listOf(a *nvml.Answer) []uint64 {
	var words []uint64
	for _, f := range a.Fields {
		words = append(words, uint64(f.Return), uint64(f.Type), f.Bits)
	}
	for _, m := range a.Metrics {
		words = append(words, uint64(m.Return), math.Float64bits(float64(m.Value)))
	}
	for _, p := range a.Processes {
		words = append(words, uint64(p.PID), p.Memory)
	}
	if len(a.Samples) > 0 {
		words = append(words, uint64(a.SampleType))
	}
	for _, s := range a.Samples {
		words = append(words, s.Stamp, uint64(s.PID), s.Bits)
	}
	return words
}
