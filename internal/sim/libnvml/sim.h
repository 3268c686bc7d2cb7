// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// A stand-in for libnvidia-ml.so.1. It answers from the file "state" beside it, which package sim writes, and reads
// that file again whenever it changes. Every answer is a function of the monotonic clock, so counters are true
// counters, also across processes.
#pragma once
#define _GNU_SOURCE
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <nvml.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NO_INSTANCE 0xFFFFFFFFu
#define LIST(type) struct { type *at; unsigned n; }
#define EACH(item, list) for (__typeof__((list).at) item = (list).at; item < (list).at + (list).n; item++)

typedef struct { char name[64], text[96]; } named;
typedef struct { char function[64], action[16]; int argument; } fault;
// A field's value is value + per_second * elapsed + per_busy_second * busy, counted from the GPU's last reset.
typedef struct { unsigned id, scope, type; double value, per_second, per_busy_second; } field;
// A GPM id's value is in proportion to the load, unless it is fixed.
typedef struct { unsigned id; int fixed; double value; } gpm_id;
typedef struct { unsigned slot, instance, slices, sms; unsigned long long total, used; char uuid[96], name[96]; } mig_device;
typedef struct { unsigned pid, instance; char lists[8]; unsigned long long memory; } process;
// A load is on for the first part of each period. Its share is of its instance; weight is that instance's of the card.
typedef struct { unsigned pid, instance; double share, weight, from, until, period, on; } load;
typedef struct { double at; unsigned type, data, count, instance; } event;

typedef struct {
	char uuid[96];
	double reset_at;
	LIST(named) values;
	LIST(fault) faults;
	LIST(field) fields;
	LIST(gpm_id) gpm;
	LIST(mig_device) migs;
	LIST(process) processes;
	LIST(load) loads;
	LIST(event) events;
} gpu;

// The system's own values and faults are kept like a GPU's.
typedef struct { gpu system; LIST(gpu) gpus; } node;
extern node state;

// A handle names a GPU by UUID, so it outlasts a change of state. A GPU that was lost stays lost to this process.
struct nvmlDevice_st { char uuid[96]; int slot; bool lost; };

typedef struct { nvmlReturn_t ret; gpu *gpu; mig_device *mig; } call;

const char *state_folder(void);
void state_lock(void);
void state_unlock(void);
const char *text_of(gpu *g, const char *name);
bool value_of(gpu *g, const char *name, double *value);
double now(void);
double busy_seconds(gpu *g, unsigned instance, double from, double until);
double load_seconds(load *l, double from, double until);
nvmlDevice_t handle_for(const char *uuid, int slot);
int driver_branch(void);
bool mig_enabled(gpu *g);
bool has_fault(gpu *g, const char *function, const char *action);

void log_call(const char *function, struct nvmlDevice_st *h);
call enter(const char *function, nvmlDevice_t device, bool needs_device);
void leave(call *c);

// Every function begins with one of these. They declare c, and return early if the call is to fail.
#define ENTER(device, needs_device) \
	call c __attribute__((cleanup(leave))) = enter(__func__, device, needs_device); \
	if (c.ret != NVML_SUCCESS) return c.ret
#define SYSTEM_CALL() ENTER((nvmlDevice_t){0}, false)
#define DEVICE_CALL() ENTER(device, true)
