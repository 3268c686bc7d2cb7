//go:build linux && cgo

package nvml

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/NVIDIA/go-nvml/pkg/dl"
	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const libraryName = "libnvidia-ml.so.1"

// driverFolders are where drivers put the library without always telling the loader.
var driverFolders = []string{
	"/usr/lib64",
	"/usr/lib/x86_64-linux-gnu",
	"/usr/lib/aarch64-linux-gnu",
	"/run/nvidia/driver/usr/lib64",
	"/run/nvidia/driver/usr/lib/x86_64-linux-gnu",
	"/run/nvidia/driver/usr/lib/aarch64-linux-gnu",
	"/usr/local/nvidia/lib64",
	"/home/kubernetes/bin/nvidia/lib64",
	"/usr/lib/wsl/lib",
}

// requiredSymbols are called without a guard.
var requiredSymbols = []string{
	"nvmlInit_v2", "nvmlErrorString", "nvmlDeviceGetCount_v2", "nvmlDeviceGetHandleByIndex_v2", "nvmlDeviceGetUUID",
}

// NoLibraryError says that no library could be loaded.
type NoLibraryError struct{ cause error }

func (e NoLibraryError) Error() string {
	return fmt.Sprintf("%s cannot be loaded (%v). Install the NVIDIA driver, or set nvml.library_path; "+
		"in a container, use the NVIDIA runtime with NVIDIA_DRIVER_CAPABILITIES=utility", libraryName, e.cause)
}

// library is the loaded NVML, and which symbols it has. Calling one that it lacks ends the process.
type library struct {
	nvml.Interface
	file    *dl.DynamicLibrary
	symbols map[string]bool
}

func loadLibrary(configured string) (*library, error) {
	var cause error
	for _, path := range libraryCandidates(configured) {
		// go-nvml's Init would do this too, but it drops the loader's reason.
		file := dl.New(path, dl.RTLD_LAZY|dl.RTLD_GLOBAL)
		err := file.Open()
		if err == nil {
			lib := &library{Interface: nvml.New(nvml.WithLibraryPath(path)), file: file, symbols: map[string]bool{}}
			return lib, lib.start(path)
		}
		if cause == nil {
			cause = err
		}
	}
	return nil, NoLibraryError{cause}
}

func libraryCandidates(configured string) []string {
	if info, err := os.Stat(configured); err == nil && info.IsDir() {
		return []string{filepath.Join(configured, libraryName)}
	}
	if configured != "" {
		return []string{configured}
	}
	paths := []string{libraryName}
	for _, folder := range driverFolders {
		paths = append(paths, filepath.Join(folder, libraryName))
	}
	return paths
}

func (l *library) start(path string) error {
	for _, symbol := range requiredSymbols {
		if !l.has(symbol) {
			return fmt.Errorf("%s has no %s, so it is not a usable NVML. Check nvml.library_path and the driver", path, symbol)
		}
	}
	if ret := l.Init(); ret != nvml.SUCCESS {
		return fmt.Errorf("%w. %s", failure("nvmlInit_v2", ret), initRemedy(ret))
	}
	return nil
}

func initRemedy(ret nvml.Return) string {
	switch ret {
	case nvml.ERROR_DRIVER_NOT_LOADED:
		return "The library is there, but the nvidia kernel module is not loaded, or this is the CUDA toolkit's stub"
	case nvml.ERROR_LIB_RM_VERSION_MISMATCH:
		return "The library and the kernel module are of different versions. Finish the driver upgrade: reload the module, or reboot"
	case nvml.ERROR_NO_PERMISSION, nvml.ERROR_OPERATING_SYSTEM:
		return "The collector may not open /dev/nvidia*. Check its user and its device cgroup"
	default:
		return "See whether nvidia-smi works on the host. If it does, this container has lost its devices, " +
			"as after systemctl daemon-reload: recreate it"
	}
}

func (l *library) has(symbol string) bool {
	found, known := l.symbols[symbol]
	if !known {
		found = l.file.Lookup(symbol) == nil
		l.symbols[symbol] = found
	}
	return found
}

// failure describes a return code, and says what it means for the GPU.
func failure(call string, ret nvml.Return) *gpu.Failure {
	f := &gpu.Failure{Call: call, Code: int(ret), Text: ret.Error()}
	switch ret {
	case nvml.ERROR_GPU_IS_LOST, nvml.ERROR_GPU_NOT_FOUND:
		f.Fault = gpu.Lost
	case nvml.ERROR_RESET_REQUIRED:
		f.Fault = gpu.NeedsReset
	case nvml.ERROR_NO_PERMISSION, nvml.ERROR_OPERATING_SYSTEM:
		f.Fault = gpu.Denied
	case nvml.ERROR_UNINITIALIZED, nvml.ERROR_DRIVER_NOT_LOADED, nvml.ERROR_LIB_RM_VERSION_MISMATCH:
		f.Fault = gpu.DriverDown
	default:
	}
	return f
}

// unsupported reports whether a return code means that asking again is pointless.
func unsupported(ret nvml.Return) bool {
	return ret == nvml.ERROR_NOT_SUPPORTED || ret == nvml.ERROR_FUNCTION_NOT_FOUND ||
		ret == nvml.ERROR_ARGUMENT_VERSION_MISMATCH || ret == nvml.ERROR_DEPRECATED
}
