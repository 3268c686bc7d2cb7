// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package worker

import (
	"bytes"
	"strings"
	"sync"
	"time"

	"go.uber.org/zap"
)

const (
	linesPerMinute = 10
	maxLineLength  = 512
)

// outputLog passes what workers print to the log, a few lines a minute. One serves all workers of a supervisor,
// so a worker that keeps crashing does not earn a new allowance each time.
type outputLog struct {
	logger *zap.Logger

	mu sync.Mutex
	// lines counts those printed in the minute that began at since.
	lines int
	since time.Time
}

func (o *outputLog) Write(text []byte) (int, error) {
	if dropped := o.renewAllowance(); dropped > 0 {
		o.logger.Info("Lines that the NVML worker printed were left out", zap.Int("lines", dropped))
	}
	for line := range bytes.Lines(text) {
		line = bytes.TrimSpace(line)
		if len(line) == 0 || !o.allowLine() {
			continue
		}
		line = line[:min(len(line), maxLineLength)]
		o.logger.Info("The NVML worker printed", zap.String("line", strings.ToValidUTF8(string(line), "?")))
	}
	return len(text), nil
}

// renewAllowance begins a new minute if it is time, and returns how many lines the last one dropped.
func (o *outputLog) renewAllowance() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	if time.Since(o.since) <= time.Minute {
		return 0
	}
	dropped := max(0, o.lines-linesPerMinute)
	o.since = time.Now()
	o.lines = 0
	return dropped
}

func (o *outputLog) allowLine() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.lines++
	return o.lines <= linesPerMinute
}
