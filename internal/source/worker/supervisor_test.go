// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package worker

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source/nvml"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source/nvml/nvmltest"
)

var (
	hang  = behaviour{hangs: true}
	crash = behaviour{crashes: true}
)

// everyReading is a function that each reading calls.
const everyReading = nvml.GetMemoryInfoV2

func problems(status gpu.Status) string { return fmt.Sprint(status.Problems) }

func TestDeadlineJudgesACallAndNotAReading(t *testing.T) {
	onFakeNode(t, 2, func(n *fakeNode) {
		n.set(always(behaviour{delay: callTimeout - time.Millisecond}))
		assert.Equal(t, gpu.NodeOK, n.pollFor(time.Minute).State)
		assert.Zero(t, n.restarts)
	})
}

func TestEachGPUAnswersWithinTwoIntervalsDuringALongPoll(t *testing.T) {
	onFakeNode(t, 72, func(n *fakeNode) {
		n.set(on(nvml.GetComputeRunningProcesses, behaviour{delay: time.Second}))
		n.pollFor(5 * time.Minute)
		for uuid, times := range n.answers {
			for i := 1; i < len(times); i++ {
				require.Less(t, times[i].Sub(times[i-1]), 2*interval, uuid)
			}
		}
	})
}

func TestGPUIsStuckIfOthersAnswerWhileItsCallHangs(t *testing.T) {
	onFakeNode(t, 4, func(n *fakeNode) {
		n.set(on(everyReading, hang, 0, 1, 2))
		status := n.pollFor(2 * time.Minute)
		assert.Equal(t, gpu.NodeOK, status.State)
		assert.Equal(t, []int{0, 1, 2}, n.failed())
		assert.Equal(t, gpu.Stuck, n.faultOf(0))
		assert.Equal(t, 3, n.restarts, "probes cost the others nothing")

		n.set(always(behaviour{}))
		assert.True(t, n.pollFor(2*time.Minute).Settled)
		assert.Equal(t, gpu.NoFault, n.faultOf(0))
		assert.Len(t, n.launcher.living(), 1)
	})
}

func TestWorkerThatCannotBeKilledIsEvidenceThatItsCallStillHangs(t *testing.T) {
	onFakeNode(t, 8, func(n *fakeNode) {
		n.unkillable = true
		n.set(on(everyReading, hang, 0, 1, 2, 3, 4))
		n.pollFor(time.Minute)
		assert.Equal(t, []int{0, 1, 2, 3, 4}, n.failed())
	})
}

func TestFirmwareThatTakes45SecondsACallIsFoundEvenInALongerPoll(t *testing.T) {
	onFakeNode(t, 72, func(n *fakeNode) {
		n.set(func(c nvml.Call) behaviour {
			if c.GPU == gpu.Some(1) {
				return behaviour{delay: 45 * time.Second}
			}
			return on(everyReading, behaviour{delay: time.Second})(c)
		})
		n.pollFor(time.Minute)
		assert.Equal(t, []int{1}, n.failed())
	})
}

func TestLastGPUThatCanBeReadIsStuckIfTheDriverItselfAnswers(t *testing.T) {
	onFakeNode(t, 2, func(n *fakeNode) {
		n.set(func(c nvml.Call) behaviour {
			if c.GPU == gpu.Some(0) {
				return behaviour{fails: nvml.GPUIsLost}
			}
			return on(everyReading, hang)(c)
		})
		n.pollFor(time.Minute)
		assert.Equal(t, gpu.Stuck, n.faultOf(1))
	})
	onFakeNode(t, 1, func(n *fakeNode) {
		n.set(on(everyReading, hang))
		assert.Equal(t, gpu.NodeOK, n.pollFor(time.Minute).State)
		assert.Equal(t, gpu.Stuck, n.faultOf(0))
	})
}

func TestStallOfAnyLengthBlamesNoGPU(t *testing.T) {
	readings := on(everyReading, hang)
	afterInit := func(c nvml.Call) behaviour { return behaviour{hangs: c.GPU.OK} }
	// A stall may begin in the middle of a reading, and take in the whole driver.
	locked := func() func(nvml.Call) behaviour {
		began := false
		return func(c nvml.Call) behaviour {
			began = began || c.Function == everyReading
			return behaviour{hangs: began}
		}
	}
	for length := 4 * time.Second; length < time.Minute; length += 3100 * time.Millisecond {
		for _, stall := range []func(nvml.Call) behaviour{readings, afterInit, locked()} {
			onFakeNode(t, 4, func(n *fakeNode) {
				n.unkillable = length%(2*time.Second) < time.Second
				n.set(stall)
				time.AfterFunc(length, func() { n.set(always(behaviour{})) })
				assert.True(t, n.pollFor(length+time.Minute).Settled, length)
				assert.Empty(t, n.failed(), length)
			})
		}
	}
}

func TestNodeIsStalledAsSoonAsTwoGPUsHangInARow(t *testing.T) {
	onFakeNode(t, 8, func(n *fakeNode) {
		n.set(on(everyReading, hang))
		assert.Equal(t, gpu.Stalled, n.Poll(n.ctx, gpu.Full).State)
		assert.Equal(t, 7, n.stalls)
		assert.Equal(t, gpu.Stalled, n.pollFor(10*time.Minute).State)
		assert.Empty(t, n.failed())
	})
}

func TestProcessCallThatHangsBlamesNoGPUAndIsNotRepeated(t *testing.T) {
	onFakeNode(t, 2, func(n *fakeNode) {
		n.set(on(nvml.GetComputeRunningProcesses, hang))
		assert.Contains(t, problems(n.pollFor(5*time.Minute)), "No GPU's processes are listed")
		assert.Empty(t, n.failed())
		assert.Equal(t, gpu.NoFault, n.faultOf(0))
		assert.Equal(t, 1, n.restarts)

		n.set(always(behaviour{}))
		assert.Empty(t, n.pollFor(2*time.Minute).Problems)
	})
}

func TestGPUHasCrashedOnlyIfItDoesSoAgainInAProbe(t *testing.T) {
	onFakeNode(t, 2, func(n *fakeNode) {
		readings := 0
		n.set(func(c nvml.Call) behaviour {
			if c.Function == everyReading {
				readings++
			}
			return behaviour{crashes: readings == 2 && c.Function == everyReading}
		})
		assert.Contains(t, problems(n.Poll(n.ctx, gpu.Full)), "the NVML worker ended (exit status 2)")
		n.pollFor(time.Minute)
		assert.Empty(t, n.failed())

		n.set(on(everyReading, crash, 1))
		n.pollFor(time.Minute)
		assert.Equal(t, []int{1}, n.failed())
		assert.Equal(t, gpu.Crashed, n.faultOf(1))
	})
}

func TestLibraryThatCrashesOnEveryGPUBlamesNone(t *testing.T) {
	onFakeNode(t, 3, func(n *fakeNode) {
		n.set(on(everyReading, crash))
		assert.Equal(t, gpu.NoDriver, n.pollFor(time.Minute).State)
		assert.Empty(t, n.failed())
	})
}

func TestPanicInOurOwnCodeNamesTheWorkerAndBlamesNoGPU(t *testing.T) {
	onFakeNode(t, 2, func(n *fakeNode) {
		n.set(on(everyReading, behaviour{panics: true}, 0))
		assert.Contains(t, problems(n.pollFor(5*time.Second)), `the NVML worker ran into a bug of this receiver ("index out of range")`)
		assert.Empty(t, n.failed())
		assert.Equal(t, gpu.Unexplained, n.faultOf(0))
		assert.Equal(t, gpu.NoFault, n.faultOf(1))
	})
}

func TestPanicOnEveryGPUIsNotPutDownToTheDriver(t *testing.T) {
	onFakeNode(t, 2, func(n *fakeNode) {
		n.set(on(everyReading, behaviour{panics: true}))
		assert.NotContains(t, problems(n.Poll(n.ctx, gpu.Full)), "driver")
	})
}

func TestGPUThatComesBackIsHeardThoughAnOlderWorkerStillListens(t *testing.T) {
	onFakeNode(t, 3, func(n *fakeNode) {
		stuck := on(everyReading, hang, 0)
		n.set(stuck)
		n.pollFor(time.Minute)

		// The GPU's registrations end with it, and the workers that saw it go never find it again.
		n.set(func(c nvml.Call) behaviour {
			if c.GPU == gpu.Some(2) {
				return behaviour{fails: nvml.GPUIsLost}
			}
			return stuck(c)
		})
		n.pollFor(10 * time.Second)
		n.forgetRegistrations(2)
		n.set(stuck)
		n.replace("it has come back")
		n.pollFor(time.Minute)
		n.raise(2, 48)
		n.pollFor(time.Second)
		assert.Len(t, n.events(), 1)
	})
}

func TestPauseCostsNoWorkerForAGPUThatStaysStuck(t *testing.T) {
	onFakeNode(t, 2, func(n *fakeNode) {
		n.unkillable = true
		n.set(on(everyReading, hang, 1))
		whole := n.ctx
		for range 5 {
			ctx, pause := context.WithCancel(whole)
			n.ctx = ctx
			assert.Equal(t, gpu.NodeOK, n.pollFor(time.Minute).State)
			pause()
			assert.ErrorContains(t, n.Release(), "2 NVML workers are stuck")
		}
	})
}

func TestSleepDoesNotHideAMissingDriver(t *testing.T) {
	onFakeNode(t, 1, func(n *fakeNode) {
		n.set(always(behaviour{fails: nvml.DriverNotLoaded}))
		n.pollFor(time.Second)
		n.cfg.Inventory.SetSuspended(map[string]bool{"00000000:01:00.0": true})
		assert.Equal(t, gpu.NoDriver, n.pollFor(time.Minute).State)
	})
}

func TestEveryEventIsDeliveredOnceWhileWorkersAreReplaced(t *testing.T) {
	onFakeNode(t, 4, func(n *fakeNode) {
		n.set(on(everyReading, hang, 0, 1, 2))
		for second := range 40 {
			time.AfterFunc(time.Duration(second)*time.Second, func() { n.raise(second%4, uint64(second+1)) })
		}
		n.pollFor(time.Minute)
		var codes []int
		for _, e := range n.events() {
			codes = append(codes, e.Xid)
		}
		assert.Len(t, codes, 40)
		assert.Len(t, slices.Compact(slices.Sorted(slices.Values(codes))), 40)
	})
}

func TestLostGPUsAreProbedFourAtATime(t *testing.T) {
	onFakeNode(t, 72, func(n *fakeNode) {
		n.set(func(c nvml.Call) behaviour {
			if c.GPU.OK {
				return behaviour{fails: nvml.GPUIsLost}
			}
			return on(nvml.Init, behaviour{delay: 3 * time.Second})(c)
		})
		n.pollFor(time.Minute)
		assert.Len(t, n.failed(), 72)
		assert.Equal(t, 1+maxProbes, n.mostAlive)
	})
}

func TestDriverThatKeepsWorkersFromDyingTakesOnlySoMany(t *testing.T) {
	for name, c := range map[string]struct {
		behave func(nvml.Call) behaviour
		most   int
	}{
		"counting hangs":  {on(nvml.GetCount, hang), 1 + maxUnkillable},
		"every GPU hangs": {on(everyReading, hang), maxWorkers},
	} {
		onFakeNode(t, 72, func(n *fakeNode) {
			n.unkillable = true
			n.set(c.behave)
			status := n.pollFor(10 * time.Minute)
			assert.Equal(t, gpu.Stalled, status.State, name)
			assert.Contains(t, problems(status), "Reboot the node", name)
			assert.Equal(t, c.most, n.mostAlive, name)
		})
	}
}

func TestStuckGPUIsNotProbedWhileItHoldsAWorker(t *testing.T) {
	onFakeNode(t, 2, func(n *fakeNode) {
		n.unkillable = true
		n.set(on(everyReading, hang, 0))
		assert.Equal(t, gpu.NodeOK, n.pollFor(10*time.Minute).State)
		assert.Equal(t, 3, n.mostAlive, "the main worker, the listener and one probe")
	})
}

func TestGPUThatFallsOffTheBusBesideAStuckOneIsNotMistakenForIt(t *testing.T) {
	onFakeNode(t, 3, func(n *fakeNode) {
		n.set(on(everyReading, hang, 1))
		n.pollFor(time.Minute)

		n.driver.Always(nvml.GetCount, nvml.Answer{Value: 2})
		n.driver.On(nvml.GetUUID, func(c nvml.Call) nvml.Answer { return nvml.Answer{Text: nvmltest.UUID(c.GPU.V + 1)} })
		n.set(on(everyReading, hang, 0))
		n.pollFor(2 * time.Minute)
		assert.Equal(t, []int{0, 1}, n.failed())
		assert.Equal(t, []gpu.Fault{gpu.Lost, gpu.Stuck, gpu.NoFault}, []gpu.Fault{n.faultOf(0), n.faultOf(1), n.faultOf(2)})
	})
}
