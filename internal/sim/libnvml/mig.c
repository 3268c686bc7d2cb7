// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// MIG devices: one handle for each compute instance.
#include "sim.h"

nvmlReturn_t nvmlDeviceGetMigMode(nvmlDevice_t device, unsigned *current, unsigned *pending) {
	DEVICE_CALL();
	if (!text_of(c.gpu, "mig_mode")) return NVML_ERROR_NOT_SUPPORTED;
	*current = *pending = mig_enabled(c.gpu);
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMaxMigDeviceCount(nvmlDevice_t device, unsigned *count) {
	DEVICE_CALL();
	*count = text_of(c.gpu, "mig_mode") ? 7 : 0;
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMigDeviceHandleByIndex(nvmlDevice_t device, unsigned index, nvmlDevice_t *out) {
	DEVICE_CALL();
	EACH(m, c.gpu->migs) if (m->slot == index) {
		*out = handle_for(c.gpu->uuid, index);
		return NVML_SUCCESS;
	}
	return NVML_ERROR_NOT_FOUND;
}

nvmlReturn_t nvmlDeviceGetGpuInstanceId(nvmlDevice_t device, unsigned *id) {
	DEVICE_CALL();
	if (!c.mig) return NVML_ERROR_NOT_SUPPORTED;
	*id = c.mig->instance;
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetAttributes_v2(nvmlDevice_t device, nvmlDeviceAttributes_t *out) {
	DEVICE_CALL();
	if (!c.mig) return NVML_ERROR_NOT_SUPPORTED;
	*out = (nvmlDeviceAttributes_t){.multiprocessorCount = c.mig->sms, .gpuInstanceSliceCount = c.mig->slices, .memorySizeMB = c.mig->total >> 20};
	return NVML_SUCCESS;
}

// A GPU instance's handle is that of its first compute instance.
nvmlReturn_t nvmlDeviceGetGpuInstanceById(nvmlDevice_t device, unsigned id, nvmlGpuInstance_t *out) {
	DEVICE_CALL();
	EACH(m, c.gpu->migs) if (m->instance == id) {
		out->handle = (void *)handle_for(c.gpu->uuid, m->slot).handle;
		return NVML_SUCCESS;
	}
	return NVML_ERROR_NOT_FOUND;
}

nvmlReturn_t nvmlGpuInstanceGetInfo(nvmlGpuInstance_t instance, nvmlGpuInstanceInfo_t *out) {
	nvmlDevice_t device = {(void *)instance.handle};
	DEVICE_CALL();
	*out = (nvmlGpuInstanceInfo_t){.id = c.mig->instance, .placement = {c.mig->slot, c.mig->slices}};
	return NVML_SUCCESS;
}
