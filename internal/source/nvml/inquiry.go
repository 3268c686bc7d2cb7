//go:build linux && cgo

package nvml

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// Question is something about the driver that is not published, and that only a real GPU can answer.
// Each is asked in a process of its own, because some may crash the library.
type Question string

// The questions.
const (
	UnknownIDs     Question = "unknown-gpm-ids"
	ShortWindows   Question = "short-gpm-windows"
	LongWindow     Question = "long-gpm-window"
	EveryID        Question = "every-gpm-id"
	EveryField     Question = "every-field"
	MIGZero        Question = "mig-false-zero"
	CallTimes      Question = "call-times"
	OpenDevices    Question = "shutdown"
	ProcessSamples Question = "process-samples"
)

// Entry is one value and its return code, as the driver gave them. Value is text, since it may be NaN.
type Entry struct {
	Name   string
	Return int
	Value  string
}

type inquiry struct {
	*device
	tell func(Entry)
	// wait returns when a long window is to end.
	wait func()
}

var inquiries = map[Question]func(*inquiry){
	UnknownIDs: (*inquiry).unknownIDs, ShortWindows: (*inquiry).shortWindows, LongWindow: (*inquiry).longWindow,
	EveryID: (*inquiry).everyID, EveryField: (*inquiry).everyField, MIGZero: (*inquiry).migZero,
	CallTimes: (*inquiry).callTimes, OpenDevices: (*inquiry).openDevices, ProcessSamples: (*inquiry).processSamples,
}

// Inquire puts a question about one GPU to the driver, and tells each entry of the answer at once, since the next
// call may crash. It changes no setting. The Reader is of no use afterwards.
func (r *Reader) Inquire(q Question, uuid string, wait func(), tell func(Entry)) error {
	count, _ := r.Count()
	for index := range count {
		_, _ = r.Identify(index) // Only the one that is asked about matters.
	}
	if r.devices[uuid] == nil || inquiries[q] == nil {
		return fmt.Errorf("there is no GPU %s, or no question %s", uuid, q)
	}
	inquiries[q](&inquiry{device: r.devices[uuid], tell: tell, wait: wait})
	return nil
}

func (i *inquiry) add(name string, ret nvml.Return, value float64) {
	i.tell(Entry{name, int(ret), fmt.Sprint(value)})
}

func (i *inquiry) everyField() {
	for id := uint32(1); id <= nvml.FI_MAX && i.lib.has(fieldsSymbol); id++ {
		values := []nvml.FieldValue{{FieldId: id, NvmlReturn: uint32(nvml.ERROR_UNKNOWN)}}
		if ret, v := i.handle.GetFieldValues(values), &values[0]; ret != nvml.SUCCESS {
			i.add(fmt.Sprint("field ", id, " in its call"), ret, 0)
		} else {
			i.add(fmt.Sprint("field ", id, " type ", v.ValueType), nvml.Return(v.NvmlReturn), decode(nvml.ValueType(v.ValueType), v.Value))
		}
	}
}

func (i *inquiry) callTimes() {
	_, _ = i.read(gpu.Full) // The first reading also asks what is supported.
	times := map[string][]time.Duration{}
	i.timed = func(symbol string, took time.Duration) { times[symbol] = append(times[symbol], took) }
	for range 10 {
		time.Sleep(2 * minGPMWindow)
		began := time.Now()
		_, _ = i.read(gpu.Full)
		i.timed("a whole reading", time.Since(began))
	}
	for _, symbol := range slices.Sorted(maps.Keys(times)) {
		took := slices.Sorted(slices.Values(times[symbol]))
		i.add(symbol+", median ms", nvml.SUCCESS, float64(took[len(took)/2].Microseconds())/1000)
		i.add(symbol+", longest ms", nvml.SUCCESS, float64(took[len(took)-1].Microseconds())/1000)
	}
}

func (i *inquiry) openDevices() {
	count := func() (n float64) {
		descriptors, _ := filepath.Glob("/proc/self/fd/*")
		for _, descriptor := range descriptors {
			target, _ := os.Readlink(descriptor)
			n += gpu.Flag(strings.HasPrefix(target, "/dev/nvidia"))
		}
		return n
	}
	i.wanted.Xids = false
	_, _ = i.read(gpu.Full)
	i.forgetWindows()
	i.add("open before Shutdown", nvml.SUCCESS, count())
	if i.lib.has("nvmlShutdown") {
		ret := i.lib.Shutdown()
		i.add("open after Shutdown", ret, count())
	}
}

func (i *inquiry) processSamples() {
	now := time.Now()
	for name, since := range map[string]uint64{"all": 0, "last 3 s": uint64(now.Add(-3 * time.Second).UnixMicro())} {
		var samples []nvml.ProcessUtilizationSample
		ret := i.ask(question{symbol: "nvmlDeviceGetProcessUtilization"}, func() (ret nvml.Return) {
			samples, ret = i.handle.GetProcessUtilization(since)
			return ret
		})
		i.add(name+": samples", ret, float64(len(samples)))
		for _, s := range samples {
			i.add(fmt.Sprintf("%s: PID %d, %.2f s ago", name, s.Pid, now.Sub(time.UnixMicro(int64(s.TimeStamp))).Seconds()), nvml.SUCCESS, float64(s.SmUtil))
		}
	}
}
