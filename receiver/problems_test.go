// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package receiver

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

func observedProblemLog() (*problemLog, *observer.ObservedLogs) {
	core, lines := observer.New(zap.InfoLevel)
	return newProblemLog(zap.New(core)), lines
}

func TestProblemIsLoggedWhenItBeginsAndWhenItHasCleared(t *testing.T) {
	log, lines := observedProblemLog()
	problem := gpu.Problem{Subject: "names", Cause: "Pods have no names", Remedy: "Mount the folder"}
	for second := range int64(5) {
		log.update(time.Unix(second, 0), []gpu.Problem{problem})
	}
	log.update(time.Unix(5, 0), nil)
	log.update(time.Unix(6, 0), nil)

	var messages []string
	for _, line := range lines.All() {
		messages = append(messages, line.Message)
	}
	assert.Equal(t, []string{"Pods have no names. Mount the folder.", "The problem has cleared"}, messages)
}

func TestErrorIsReturnedOnceAndNotLogged(t *testing.T) {
	log, lines := observedProblemLog()
	problems := []gpu.Problem{{Subject: "GPU 0", Severity: gpu.Error, Cause: "It has failed"}}
	assert.Len(t, log.update(time.Unix(0, 0), problems), 1)
	assert.Empty(t, log.update(time.Unix(1, 0), problems))
	assert.Zero(t, lines.Len())
}

func TestProblemThatFlapsIsLoggedOnceAMinute(t *testing.T) {
	log, lines := observedProblemLog()
	for second := int64(0); second < 100; second += 2 {
		log.update(time.Unix(second, 0), []gpu.Problem{{Subject: "socket", Cause: "It is gone"}})
		log.update(time.Unix(second+1, 0), nil)
	}
	assert.Equal(t, 3, lines.FilterMessage("It is gone.").Len(), "at 0, 2 and 64 s")
}

func TestProblemWhoseMessageKeepsChangingIsLoggedThreeTimes(t *testing.T) {
	log, lines := observedProblemLog()
	for second := range int64(100) {
		log.update(time.Unix(second, 0), []gpu.Problem{{Subject: "socket", Cause: fmt.Sprint("Attempt ", second, " has failed")}})
	}
	assert.Equal(t, 3, lines.Len())
}
