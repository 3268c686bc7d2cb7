// Package worker runs the NVML reader in a child process, so that nothing the driver does can reach the collector.
//
// The child is the collector's own executable, started with a marker in its environment; an init function in this
// package takes over before main. It answers one request at a time and does no polling, so a request that times out
// names the GPU that is stuck.
package worker

import "github.com/otel-gpu/nvidiagpureceiver/internal/gpu"

const (
	marker = "NVIDIA_GPU_RECEIVER_WORKER"

	// The protocol has descriptors of its own, because the library may print to the standard ones.
	requestFD = 3
	replyFD   = 4
)

type operation uint8

const (
	opOpen operation = iota + 1
	opCount
	opIdentify
	opRead
	// opListen starts the wait for Xids, which then come unasked, as opXids.
	opListen
	opXids
	// opPing is answered by a goroutine that never calls NVML. It tells a stuck call from a stopped process.
	opPing
)

type request struct {
	Op operation

	LibraryPath string     // opOpen
	Wanted      gpu.Wanted // opOpen
	Index       int        // opIdentify
	UUID        string     // opRead
	Depth       gpu.Depth  // opRead
}

type reply struct {
	Op      operation
	Failure *gpu.Failure

	OpenError   string       // opOpen
	NoLibrary   bool         // opOpen
	LibraryPath string       // opOpen
	Count       int          // opCount
	Device      gpu.Device   // opIdentify
	Reading     *gpu.Reading // opRead
	Unheard     bool         // opRead
	Xids        []gpu.Xid    // opXids
}

func (r *reply) countFailures(count func(call string)) {
	if r.Failure != nil {
		count(r.Failure.Call)
	}
	if r.Reading != nil {
		for _, f := range r.Reading.Failures {
			count(f.Call)
		}
	}
}
