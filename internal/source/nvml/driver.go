// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package nvml

import (
	"strconv"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// Driver is the one door to NVML. What passes through it is plain data, in the driver's own units, so that calls can be
// timed, recorded and replayed in one place. The JSON names of that data are part of the format of recordings.
type Driver interface {
	// Has reports whether the library has a function. Calling one that it lacks would end the process.
	Has(Function) bool
	// Call makes one call. Only EventSetWait may overlap another.
	Call(Call) Answer
	// Now is the clock by which windows are measured.
	Now() time.Time
}

// Handle names a GPU by its index, or one of its MIG devices by its slot too. It is valid once GetHandleByIndex, or
// GetMigDeviceHandleByIndex, has been called with it. Its zero value is for functions that take no device.
type Handle struct {
	GPU  gpu.Opt[int] `json:"gpu,omitzero"`
	Slot gpu.Opt[int] `json:"mig_slot,omitzero"`
}

// GPUAt returns the handle of a whole GPU.
func GPUAt(index int) Handle { return Handle{GPU: gpu.Some(index)} }

// Object names a GPM sample or an event set that the driver has made. Zero is none.
type Object uint64

// Call is a function and its arguments. Each Function says which it takes.
type Call struct {
	Function Function `json:"function"`
	Handle
	Argument uint64 `json:"argument,omitzero"`
	Object   Object `json:"object,omitzero"`
	Older    Object `json:"older,omitzero"`
	// The answer repeats these two lists.
	FieldIDs  []FieldID `json:"-"`
	MetricIDs []uint32  `json:"-"`
}

// Answer is what a call gave. Each Function says which part it fills, and only Return is valid unless that is Success.
type Answer struct {
	Return Return `json:"return"`

	Value      int64      `json:"value,omitzero"`
	Text       string     `json:"text,omitzero"`
	Made       Object     `json:"made,omitzero"`
	Memory     Memory     `json:"memory,omitzero"`
	Rates      Rates      `json:"rates,omitzero"`
	Fabric     Fabric     `json:"fabric,omitzero"`
	Attributes Attributes `json:"attributes,omitzero"`
	Event      Event      `json:"event,omitzero"`

	Fields    []FieldValue `json:"fields,omitempty"`
	Metrics   []Metric     `json:"metrics,omitempty"`
	Processes []Process    `json:"processes,omitempty"`
	Samples   []Sample     `json:"samples,omitempty"`
	// SampleType is that of the values in Samples.
	SampleType ValueType `json:"sample_type,omitzero"`
}

// Memory is in bytes.
type Memory struct {
	Total    uint64 `json:"total"`
	Reserved uint64 `json:"reserved"`
	Used     uint64 `json:"used"`
	Free     uint64 `json:"free"`
}

// Rates are the percentages of the last moment with a kernel running, and with memory traffic.
type Rates struct {
	GPU    uint32 `json:"gpu"`
	Memory uint32 `json:"memory"`
}

// Fabric is a GPU's standing in its NVLink fabric. HealthMask came with version 2, and HealthSummary with 3.
type Fabric struct {
	State         uint8  `json:"state"`
	Status        Return `json:"status"`
	HealthMask    uint32 `json:"health_mask"`
	HealthSummary uint8  `json:"health_summary"`
}

// Attributes are a MIG device's SMs, and the slices of its GPU instance.
type Attributes struct {
	SMs    uint32 `json:"sms"`
	Slices uint32 `json:"slices"`
}

// Event is something that happened to a GPU. Its handle is the one under which the GPU was registered.
type Event struct {
	Handle
	Type     uint64 `json:"type"`
	Data     uint64 `json:"data"`
	Instance uint32 `json:"instance"`
}

// FieldID names a field value. Scope is the link, or the part of the board, for fields that have several.
type FieldID struct {
	ID    uint32 `json:"id"`
	Scope uint32 `json:"scope,omitzero"`
}

// FieldValue is one entry of GetFieldValues. Bits holds NVML's value union.
type FieldValue struct {
	FieldID
	Return Return    `json:"return,omitzero"`
	Type   ValueType `json:"type,omitzero"`
	Bits   uint64    `json:"bits,omitzero"`
}

// Metric is one entry of GpmMetricsGet.
type Metric struct {
	ID     uint32 `json:"id"`
	Return Return `json:"return,omitzero"`
	Value  Float  `json:"value,omitzero"`
}

// Process is one entry of a process list.
type Process struct {
	PID    uint32 `json:"pid"`
	Memory uint64 `json:"memory"`
}

// Sample is an entry in one of the driver's utilization buffers. Stamp is in microseconds, on a clock that NVML does
// not name. Bits holds NVML's value union.
type Sample struct {
	Stamp uint64 `json:"stamp"`
	PID   uint32 `json:"pid,omitzero"`
	Bits  uint64 `json:"bits"`
}

// Float is written to JSON as text, since it may be NaN.
type Float float64

// MarshalText writes the shortest text that reads back as f.
func (f Float) MarshalText() ([]byte, error) {
	return strconv.AppendFloat(nil, float64(f), 'g', -1, 64), nil
}

// UnmarshalText reads what MarshalText writes.
func (f *Float) UnmarshalText(text []byte) error {
	value, err := strconv.ParseFloat(string(text), 64)
	*f = Float(value)
	return err
}
