// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package replay_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim/replay"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source/nvml"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source/recording"
)

func power(index int) nvml.Call {
	return nvml.Call{Function: nvml.GetPowerUsage, Handle: nvml.GPUAt(index)}
}

// withFault has GPU 0 fail at once. GPU 1 answers after 6 s, and GPU 0 again at the given time.
func withFault(outcome recording.Outcome, back recording.Seconds) *replay.Player {
	return replay.NewPlayer(&recording.Recording{Duration: 100, Entries: []recording.Entry{
		{Call: power(0), Answer: nvml.Answer{Return: nvml.Unknown}, Outcome: outcome},
		{At: 6, Call: power(1)},
		{At: back, Call: power(0), Answer: nvml.Answer{Value: 70}},
	}}, 1)
}

func TestHangEndsWhenOthersAnswerUnlessItsGPUStayedAway(t *testing.T) {
	for back, want := range map[recording.Seconds]float64{8: 6, 60: 60} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			answer, _ := withFault(recording.Hung, back).Play(t.Context(), power(0))
			assert.Equal(t, int64(70), answer.Value)
			assert.InDelta(t, want, time.Since(began).Seconds(), 0.02)
		})
	}
}

func TestCrashHappensOnceUnlessItsGPUStayedAway(t *testing.T) {
	for back, wantAgain := range map[recording.Seconds]bool{8: false, 60: true} {
		p := withFault(recording.Crashed, back)
		_, first := p.Play(t.Context(), power(0))
		_, again := p.Play(t.Context(), power(0))
		assert.True(t, first)
		assert.Equal(t, wantAgain, again)
	}
}

func TestCallTakesAsLongAsItDidAndWhatWasNotRecordedIsNotSupported(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := replay.NewPlayer(&recording.Recording{Duration: 10, Entries: []recording.Entry{{Took: 4, Call: power(0)}}}, 2)
		began := time.Now()
		p.Play(t.Context(), power(0))
		assert.Equal(t, 2*time.Second, time.Since(began))
		answer, _ := p.Play(t.Context(), power(1))
		assert.Equal(t, nvml.NotSupported, answer.Return)
	})
}
