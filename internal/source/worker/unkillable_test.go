//go:build linux && cgo

package worker

import (
	"context"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
)

// sweepUnkillable sweeps a node whose workers survive being killed, as they do when asleep in the driver.
// It returns the last survey, and how many workers there are then.
func sweepUnkillable(t *testing.T, scenario sim.Scenario, lasting time.Duration) (survey gpu.Survey, workers int) {
	t.Parallel()
	node, err := sim.New(t.TempDir(), scenario)
	require.NoError(t, err)
	s := New(Config{
		LibraryPath: node.Library, CallTimeout: 500 * time.Millisecond, Wanted: gpu.Everything(), Logger: zap.NewNop(), Selection: &gpu.Selection{},
		Hooks: Hooks{Xids: func([]gpu.Xid) {}, CallFailed: func(string) {}, Restarted: func() {}},
	})
	over := make(chan struct{})
	var killers sync.WaitGroup
	s.launcher.kill = func(p *os.Process) error {
		killers.Go(func() {
			<-over
			_ = p.Kill() // It may be gone.
		})
		return nil
	}
	ctx, cancel := context.WithCancel(t.Context())
	for end := time.Now().Add(lasting); time.Now().Before(end); time.Sleep(100 * time.Millisecond) {
		survey = s.Sweep(ctx, gpu.Full, func(gpu.Result) {})
	}
	workers = len(s.launcher.living())
	cancel()
	assert.ErrorContains(t, s.Release(), "cannot be killed")
	close(over)
	assert.Eventually(t, func() bool { return s.Release() == nil }, 10*time.Second, 50*time.Millisecond)
	killers.Wait()
	return survey, workers
}

func TestStuckDriverTakesOnlySoManyWorkers(t *testing.T) {
	survey, workers := sweepUnkillable(t, sim.Scenario{Faults: []sim.Fault{{Function: "nvmlDeviceGetCount_v2", Action: "hang"}}}, 15*time.Second)
	assert.Equal(t, maxUnkillable, workers)
	assert.Contains(t, survey.Problems[0].Message, "Reboot the node")
}

func TestStuckGPUIsNotProbedWhileItHoldsAWorker(t *testing.T) {
	stuck := sim.GPU{Model: "h100", Faults: []sim.Fault{{Function: "nvmlDeviceGetClockInfo", Action: "hang"}}}
	survey, workers := sweepUnkillable(t, sim.Scenario{GPUs: []sim.GPU{stuck, {Model: "h100"}}}, 8*time.Second)
	assert.Equal(t, 2, workers)
	assert.Equal(t, gpu.NodeOK, survey.State)
}
