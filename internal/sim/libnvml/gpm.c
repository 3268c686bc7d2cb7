// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// GPM. A sample holds counters, and a metric is their difference over the time between two samples.
#include "sim.h"

struct nvmlGpmSample_st { nvmlDevice_t device; unsigned instance; double at, busy; };

nvmlReturn_t nvmlGpmQueryDeviceSupport(nvmlDevice_t device, nvmlGpmSupport_t *out) {
	DEVICE_CALL();
	if (out->version != NVML_GPM_SUPPORT_VERSION) return NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
	out->isSupportedDevice = c.gpu->gpm.n > 0;
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlGpmSampleAlloc(nvmlGpmSample_t *sample) {
	SYSTEM_CALL();
	sample->handle = calloc(1, sizeof *sample->handle);
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlGpmSampleFree(nvmlGpmSample_t sample) {
	SYSTEM_CALL();
	free(sample.handle);
	return NVML_SUCCESS;
}

static nvmlReturn_t take(gpu *g, nvmlDevice_t device, unsigned instance, nvmlGpmSample_t sample) {
	if (!g->gpm.n) return NVML_ERROR_NOT_SUPPORTED;
	double t = now();
	*sample.handle = (struct nvmlGpmSample_st){device, instance, t, busy_seconds(g, instance, 0, t)};
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlGpmSampleGet(nvmlDevice_t device, nvmlGpmSample_t sample) {
	DEVICE_CALL();
	return take(c.gpu, device, c.mig ? c.mig->instance : NO_INSTANCE, sample);
}

nvmlReturn_t nvmlGpmMigSampleGet(nvmlDevice_t device, unsigned instance, nvmlGpmSample_t sample) {
	DEVICE_CALL();
	EACH(m, c.gpu->migs) if (!c.mig && m->instance == instance) return take(c.gpu, device, instance, sample);
	return NVML_ERROR_INVALID_ARGUMENT;
}

nvmlReturn_t nvmlGpmMetricsGet(nvmlGpmMetricsGet_t *request) {
	struct nvmlGpmSample_st *older = request->sample1.handle, *newer = request->sample2.handle;
	nvmlDevice_t device = newer->device;
	DEVICE_CALL();
	double seconds = newer->at - older->at, newest_id = NVML_GPM_METRIC_MAX - 1;
	if (request->version != NVML_GPM_METRICS_GET_VERSION) return NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
	if (older->device.handle != device.handle || older->instance != newer->instance || seconds <= 0.1) return NVML_ERROR_INVALID_ARGUMENT;
	// The worst that an old driver may do: fail the whole call for too many ids, or for one that it does not know.
	value_of(&state.system, "newest_gpm_id", &newest_id);
	if (request->numMetrics < 1 || request->numMetrics > 98) return NVML_ERROR_INVALID_ARGUMENT;
	for (unsigned i = 0; i < request->numMetrics; i++) {
		if (request->metrics[i].metricId > newest_id) return NVML_ERROR_INVALID_ARGUMENT;
	}

	for (nvmlGpmMetric_t *out = request->metrics; out < request->metrics + request->numMetrics; out++) {
		char entry[32];
		snprintf(entry, sizeof entry, "gpm/%u", out->metricId);
		log_call(entry, device.handle);
		if (has_fault(c.gpu, entry, "skip")) continue;
		out->nvmlReturn = NVML_ERROR_NOT_SUPPORTED, out->value = 77;
		EACH(id, c.gpu->gpm) if (id->id == out->metricId) {
			out->nvmlReturn = has_fault(c.gpu, entry, "error") ? NVML_ERROR_UNKNOWN : NVML_SUCCESS;
			out->value = id->fixed ? id->value : id->value * (newer->busy - older->busy) / seconds;
		}
		// Without the MIG configuration capability, this one reads 0 and claims success.
		if (out->metricId == NVML_GPM_METRIC_GRAPHICS_UTIL && mig_enabled(c.gpu)) out->value = 0;
	}
	return NVML_SUCCESS;
}
