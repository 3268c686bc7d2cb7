// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// A libnvidia-ml.so.1 that passes each call to package replay, over the Unix socket at SOCKET_PATH.
#pragma once
#define _GNU_SOURCE
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <nvml.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// These two are laid out as in replay/wire.go. A GPU or slot that a call does not have is -1.
#define MAX_IDS 1024
#define MAX_WORDS 16384
typedef struct { char function[64]; int64_t gpu, slot; uint64_t argument, object, older, count, ids[MAX_IDS]; } request;
typedef struct { int64_t ret; char text[96]; uint64_t count, words[MAX_WORDS]; } reply;

struct nvmlDevice_st { int64_t gpu, slot; };

nvmlDevice_t handle_for(int64_t gpu, int64_t slot);
// begin returns this thread's request, about a device unless that is NULL.
request *begin(const char *function, struct nvmlDevice_st *device, uint64_t argument);
// finish returns this thread's reply. The first few words that were not sent read 0.
reply *finish(request *q);

// ASK declares r, and returns early if the call failed.
#define ASK(device, argument) \
	reply *r = finish(begin(__func__, device, argument)); \
	if (r->ret != NVML_SUCCESS) return r->ret
