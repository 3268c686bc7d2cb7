// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package node

import (
	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation/flexai"
	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation/hami"
	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation/huawei"
	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation/kubelet"
	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation/podspec"
	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation/slurm"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// providersOf returns a provider for each way of sharing GPUs that the configuration allows to be read.
// It must not touch the file system: that is for their Read.
func providersOf(cfg *Config, proc workload.Proc) []allocation.Provider {
	providers := []allocation.Provider{
		hami.Provider{Root: cfg.RootPath, Dirs: cfg.XGPU.HAMiDirs},
		flexai.Provider{Root: cfg.RootPath},
	}
	if socket := cfg.kubeletSocket(); socket != "" {
		providers = append(providers, kubelet.New(socket))
	}
	if cfg.Kubernetes.WatchPods {
		options := podspec.Options{Labels: cfg.Kubernetes.PodLabels, VolcanoMemoryFactor: cfg.XGPU.VolcanoMemoryFactor}
		providers = append(providers, podspec.Start(cfg.NameOfNode(), options))
	}
	if cfg.ReadEnviron || cfg.Slurm.JobMappingDir != "" {
		providers = append(providers, slurm.New(proc, cfg.ReadEnviron, cfg.onHost(cfg.Slurm.JobMappingDir)))
	}
	if cfg.ReadEnviron {
		providers = append(providers, huawei.New(proc))
	}
	return providers
}
