// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package deadline_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/deadline"
)

func after(wait time.Duration, value int) func() (int, error) {
	return func() (int, error) {
		time.Sleep(wait)
		return value, nil
	}
}

func TestHungInputCostsOneWaitAndOneRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		input := deadline.Input[int]{Timeout: time.Second}
		input.Start(after(0, 1))
		require.True(t, input.Await(t.Context()).Current())

		began := time.Now()
		for value := 2; value < 10; value++ {
			input.Start(after(time.Hour, value))
			answer := input.Await(t.Context())
			assert.True(t, answer.Late)
			assert.Equal(t, 1, answer.Value)
			_, err := input.Read(t.Context(), after(0, 99))
			assert.ErrorIs(t, err, deadline.ErrLate)
		}
		assert.Equal(t, time.Second, time.Since(began))
		assert.False(t, input.Stuck())
		time.Sleep(3 * time.Second)
		assert.True(t, input.Stuck())

		<-input.Close(func() {})
		assert.Equal(t, deadline.Answer[int]{Value: 2, Time: began}, input.Await(t.Context()))
		assert.False(t, input.Stuck())
	})
}

func TestReadsThatOverlapEachGetTheirOwnAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		input := deadline.Input[int]{Timeout: time.Second}
		input.Start(after(900*time.Millisecond, 1))
		value, err := input.Read(t.Context(), after(900*time.Millisecond, 2))
		require.NoError(t, err)
		assert.Equal(t, 2, value)
	})
}

func TestEndOfTheContextEndsTheWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		input := deadline.Input[int]{Timeout: time.Minute}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := input.Read(ctx, after(2*time.Second, 1))
		assert.ErrorIs(t, err, deadline.ErrLate)
		<-input.Close(func() {})
	})
}

func TestErrorOrPanicKeepsTheLastValue(t *testing.T) {
	for want, get := range map[string]func() (int, error){
		"refused":                               func() (int, error) { return 7, errors.New("refused") },
		"internal error, please report it: bug": func() (int, error) { panic("bug") },
	} {
		input := deadline.Input[int]{Timeout: time.Minute}
		input.Start(after(0, 1))
		input.Await(t.Context())
		input.Start(get)
		answer := input.Await(t.Context())
		assert.Equal(t, 1, answer.Value)
		assert.EqualError(t, answer.Err, want)
		assert.False(t, answer.Current())
	}
}
