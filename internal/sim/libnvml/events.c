// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Events. The wait is the one call that may run beside others.
#include "sim.h"
#include <math.h>
#include <poll.h>
#include <sys/inotify.h>
#include <unistd.h>

// A GPU's events from before its registration are lost. next and given say how far the rest have been handed out.
typedef struct { nvmlDevice_t device; unsigned long long types; double since; unsigned next, given; } member;
struct nvmlEventSet_st { member at[256]; unsigned n; int changes; bool spoilt, waited_on; };

nvmlReturn_t nvmlEventSetCreate(nvmlEventSet_t *set) {
	SYSTEM_CALL();
	set->handle = calloc(1, sizeof *set->handle);
	set->handle->changes = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
	inotify_add_watch(set->handle->changes, state_folder(), IN_MOVED_TO);
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlEventSetFree(nvmlEventSet_t set) {
	SYSTEM_CALL();
	close(set.handle->changes);
	free(set.handle);
	return NVML_SUCCESS;
}

static unsigned long long supported_types(void) {
	unsigned long long newer = nvmlEventTypeGpuUnavailableError | nvmlEventTypeGpuRecoveryAction;
	return nvmlEventTypeXidCriticalError | (driver_branch() >= 565 ? newer : 0);
}

nvmlReturn_t nvmlDeviceGetSupportedEventTypes(nvmlDevice_t device, unsigned long long *types) {
	DEVICE_CALL();
	*types = supported_types();
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceRegisterEvents(nvmlDevice_t device, unsigned long long types, nvmlEventSet_t set) {
	call c __attribute__((cleanup(leave))) = enter(__func__, device, true);
	if (set.handle->waited_on) abort();
	set.handle->spoilt |= c.ret == NVML_ERROR_UNKNOWN;
	if (c.ret != NVML_SUCCESS) return c.ret;
	if (types & ~supported_types()) return NVML_ERROR_NOT_SUPPORTED;
	set.handle->at[set.handle->n++] = (member){device, types, now()};
	return NVML_SUCCESS;
}

static bool next_event(struct nvmlEventSet_st *set, nvmlEventData_t *out) {
	for (member *m = set->at; m < set->at + set->n; m++) EACH(g, state.gpus) if (!strcmp(g->uuid, m->device.handle->uuid)) {
		for (; m->next < g->events.n; m->next++, m->given = 0) {
			event *e = &g->events.at[m->next];
			if (e->at < m->since || !(e->type & m->types) || m->given++ >= e->count) continue;
			*out = (nvmlEventData_t){m->device, e->type, e->data, e->instance, NO_INSTANCE};
			return true;
		}
	}
	return false;
}

nvmlReturn_t nvmlEventSetWait_v2(nvmlEventSet_t set, nvmlEventData_t *out, unsigned milliseconds) {
	if (set.handle->spoilt) return NVML_ERROR_UNKNOWN;
	set.handle->waited_on = true;
	for (double until = now() + milliseconds / 1e3;;) {
		state_lock();
		bool found = next_event(set.handle, out);
		state_unlock();
		if (found) return NVML_SUCCESS;
		if (now() >= until) return NVML_ERROR_TIMEOUT;
		// Without a watch on the state, as when the host has none left to give, it is looked at now and then.
		char ignored[4096];
		int patience = set.handle->changes < 0 ? 50 : ceil(fmax(until - now(), 0) * 1e3);
		if (poll(&(struct pollfd){set.handle->changes, POLLIN}, 1, patience) > 0 && read(set.handle->changes, ignored, sizeof ignored) < 0) usleep(50000);
	}
}
