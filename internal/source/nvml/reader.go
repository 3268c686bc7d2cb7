//go:build linux && cgo

package nvml

import (
	"strconv"
	"strings"
	"time"

	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// maxGPUs is more than any node has. A larger count is garbage.
const maxGPUs = 256

// Reader reads the GPUs of one loaded library.
type Reader struct {
	lib     *library
	wanted  gpu.Wanted
	driver  string
	devices map[string]*device
	// unheard holds the GPUs whose Xids are queued, and not yet waited for.
	unheard *eventSet
	// timed, if it is set, is told how long each optional call took.
	timed func(symbol string, took time.Duration)
	// request is reused, because it is 19 KB.
	request nvml.GpmMetricsGetType
}

// Open loads and initializes the library. An empty path means the loader's search, then the usual folders.
func Open(path string, wanted gpu.Wanted) (*Reader, error) {
	lib, err := loadLibrary(path)
	if err != nil {
		return nil, err
	}
	r := &Reader{lib: lib, wanted: wanted, devices: map[string]*device{}}
	if lib.has("nvmlSystemGetDriverVersion") {
		if version, ret := lib.SystemGetDriverVersion(); ret == nvml.SUCCESS {
			r.driver = printable(version)
		}
	}
	return r, nil
}

// invoke makes a call, and times it where that is asked for.
func (r *Reader) invoke(symbol string, call func() nvml.Return) nvml.Return {
	if r.timed != nil {
		defer func(began time.Time) { r.timed(symbol, time.Since(began)) }(time.Now())
	}
	return recovering(call)
}

// LibraryPath is the file that was loaded, or empty if the loader does not say.
func (r *Reader) LibraryPath() string {
	path, _ := r.lib.file.Path()
	return path
}

// branch is the driver's major version, or 0 if it is not known.
func (r *Reader) branch() int {
	major, _, _ := strings.Cut(r.driver, ".")
	n, _ := strconv.Atoi(major)
	return n
}

// Count returns the number of GPUs, including those that cannot be opened.
func (r *Reader) Count() (int, *gpu.Failure) {
	n, ret := r.lib.DeviceGetCount()
	if ret == nvml.SUCCESS && n > maxGPUs {
		ret = nvml.ERROR_UNKNOWN
	}
	if ret != nvml.SUCCESS {
		return 0, failure("nvmlDeviceGetCount_v2", ret)
	}
	return n, nil
}

// Identify says which GPU is at an index now.
func (r *Reader) Identify(index int) (gpu.Device, *gpu.Failure) {
	handle, ret := r.lib.DeviceGetHandleByIndex(index)
	if ret != nvml.SUCCESS {
		return gpu.Device{}, failure("nvmlDeviceGetHandleByIndex_v2", ret)
	}
	uuid, ret := handle.GetUUID()
	if uuid = printable(uuid); ret == nvml.SUCCESS && uuid == "" {
		ret = nvml.ERROR_UNKNOWN
	}
	if ret != nvml.SUCCESS {
		return gpu.Device{}, failure("nvmlDeviceGetUUID", ret)
	}
	d := r.devices[uuid]
	if d == nil {
		d = newDevice(r, uuid)
		r.devices[uuid] = d
	}
	d.handle, d.identity.Index = handle, index
	if !d.described {
		d.describe()
	}
	return d.identity, d.takeFatal()
}

// Read reads a GPU that Identify has returned. A failure means that nothing could be read.
func (r *Reader) Read(uuid string, depth gpu.Depth) (gpu.Reading, *gpu.Failure) {
	d := r.devices[uuid]
	if d == nil {
		return gpu.Reading{}, failure("nvmlDeviceGetHandleByIndex_v2", nvml.ERROR_GPU_NOT_FOUND)
	}
	return d.read(depth)
}

// printable keeps a garbled string from the driver out of attributes, which must be valid UTF-8.
func printable(s string) string {
	if strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) {
		return ""
	}
	return s
}
