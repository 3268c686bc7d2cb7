// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build linux && cgo

package nvml

// go-nvml passes no buffer to nvmlDeviceGetProcessesUtilizationInfo, so it can never return a sample. This file makes
// that one call itself. The two structs are laid out as version 1 is in nvml.h.

/*
#cgo LDFLAGS: -ldl
#define _GNU_SOURCE
#include <dlfcn.h>

typedef struct {
	unsigned long long stamp;
	unsigned pid, sm, other_engines[5];
} process_use;

typedef struct {
	unsigned version, count;
	unsigned long long since;
	process_use *entries;
} process_uses;

static int get_process_uses(void *device, unsigned long long since, process_use *entries, unsigned *count) {
	int (*get)(void *, process_uses *) = dlsym(RTLD_DEFAULT, "nvmlDeviceGetProcessesUtilizationInfo");
	process_uses request = {sizeof request | 1 << 24, *count, since, entries};
	int ret = get(device, &request);
	*count = request.count;
	return ret;
}
*/
import "C"

import "unsafe"

const (
	// roomForSamples is more than the driver's buffer holds, so one call is enough as a rule.
	roomForSamples = 128
	// mostSamples bounds the room that a driver can ask for.
	mostSamples = 1 << 16
)

func getProcessesUtilizationInfo(device unsafe.Pointer, since uint64) Answer {
	for room := roomForSamples; room <= mostSamples; room *= 8 {
		entries := make([]C.process_use, room)
		count := C.unsigned(room)
		ret := Return(C.get_process_uses(device, C.ulonglong(since), &entries[0], &count))
		if ret == InsufficientSize {
			continue
		}
		answer := Answer{Return: ret, SampleType: Uint32}
		for _, e := range entries[:min(int(count), room)] {
			answer.Samples = append(answer.Samples, Sample{Stamp: uint64(e.stamp), PID: uint32(e.pid), Bits: uint64(e.sm)})
		}
		return answer
	}
	return Answer{Return: InsufficientSize}
}
