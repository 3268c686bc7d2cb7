package node

import (
	"context"
	"errors"

	"go.uber.org/zap"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source/smi"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source/worker"
)

// source reads GPUs. Its methods are called from one goroutine.
type source interface {
	Sweep(ctx context.Context, depth gpu.Depth, emit func(gpu.Result)) gpu.Survey
	// Release lets go of the driver, once the context of the sweeps has ended. A later sweep takes it up again.
	Release() error
}

func (n *Node) newSource() source {
	cfg, logger := &n.cfg, n.options.Logger
	selection, _ := cfg.Devices.selection() // Check has seen its errors.
	program := smi.New(cfg.SMI, selection)
	library := worker.New(worker.Config{
		LibraryPath: cfg.NVML.LibraryPath, CallTimeout: cfg.NVML.CallTimeout, Wanted: n.options.Wanted, Selection: selection,
		GPUFolder: cfg.onHost("/proc/driver/nvidia/gpus"), Logger: logger,
		Hooks: worker.Hooks{Xids: n.hear, CallFailed: n.options.Observer.CallFailed, Restarted: n.options.Observer.WorkerRestarted},
	})
	switch {
	case cfg.Source == NVML:
		return library
	case cfg.Source == SMI:
		return program
	case cfg.replays():
		logger.Info("Reading GPUs from saved output, because nvidia_smi.file is set", zap.String("file", cfg.SMI.File))
		return program
	default:
		return &autoSource{library: library, program: program, path: cfg.SMI.Path, logger: logger}
	}
}

// autoSource is NVML, or nvidia-smi where there is no NVML. It stays with nvidia-smi for as long as that works.
type autoSource struct {
	library *worker.Supervisor
	program *smi.Source
	path    string
	logger  *zap.Logger

	programWorks bool
	announced    string
}

func (a *autoSource) Sweep(ctx context.Context, depth gpu.Depth, emit func(gpu.Result)) gpu.Survey {
	if !a.programWorks {
		survey := a.library.Sweep(ctx, depth, emit)
		if !a.library.LacksLibrary() {
			if survey.State == gpu.NodeOK {
				a.announce("Reading GPUs through NVML, because its library is there")
			}
			return survey
		}
		if _, err := smi.Locate(a.path); err != nil && a.path == "" {
			survey.Problems = append(survey.Problems[:1:1], gpu.Problem{Subject: "nvidia-smi", Severity: gpu.Note, Message: err.Error() + "."})
			return survey
		}
		if worker.Available {
			a.announce("Reading GPUs through nvidia-smi, without GPM, because libnvidia-ml.so.1 cannot be loaded. Set nvml.library_path to use it")
		} else {
			a.announce("Reading GPUs through nvidia-smi, without GPM, because this collector was built without NVML, which needs Linux and cgo")
		}
	}
	survey := a.program.Sweep(ctx, depth, emit)
	a.programWorks = survey.State == gpu.NodeOK
	return survey
}

func (a *autoSource) announce(choice string) {
	if choice != a.announced {
		a.logger.Info(choice)
		a.announced = choice
	}
}

func (a *autoSource) Release() error {
	a.programWorks = false
	return errors.Join(a.library.Release(), a.program.Release())
}
