// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package workload_test

import (
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

func answeringAfter(wait time.Duration) *workload.NameService {
	return workload.NewNameService(func(uid string) string {
		time.Sleep(wait)
		return "user-" + uid
	})
}

func TestQuickNameServiceNeverShowsANumber(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		service := answeringAfter(20 * time.Millisecond)
		service.Ask("1000")
		assert.Equal(t, "user-1000", service.Names(t.Context()).Of("1000"))
	})
}

func TestSlowNameServiceGivesTheNumberNowAndTheNameWhenItComes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		service := answeringAfter(5 * time.Second)
		began := time.Now()
		for uid := range 40 {
			service.Ask(fmt.Sprint(uid))
			assert.Equal(t, fmt.Sprint(uid), service.Names(t.Context()).Of(fmt.Sprint(uid)))
		}
		assert.Equal(t, 200*time.Millisecond, time.Since(began), "one wait, however many users are new")

		time.Sleep(10 * time.Second)
		assert.True(t, service.Stuck())
		time.Sleep(200 * time.Second)
		assert.Equal(t, "user-39", service.Names(t.Context()).Of("39"))
		assert.False(t, service.Stuck())
	})
}

func TestUserWithoutANameIsAskedAboutAgainAfterFiveMinutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var lookUps atomic.Int32
		service := workload.NewNameService(func(string) string {
			lookUps.Add(1)
			return ""
		})
		for range 8 {
			service.Ask("1000")
			assert.Equal(t, "1000", service.Names(t.Context()).Of("1000"))
			time.Sleep(time.Minute)
		}
		assert.EqualValues(t, 2, lookUps.Load())
	})
}
