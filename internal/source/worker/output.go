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

	mu      sync.Mutex
	since   time.Time
	lines   int
	dropped int
}

func (o *outputLog) Write(text []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if time.Since(o.since) > time.Minute {
		if o.dropped > 0 {
			o.logger.Info("Lines that the NVML worker printed were left out", zap.Int("lines", o.dropped))
		}
		o.since = time.Now()
		o.lines = 0
		o.dropped = 0
	}
	for line := range bytes.Lines(text) {
		line = bytes.TrimSpace(line)
		if len(line) == 0 {
			continue
		}
		o.lines++
		if o.lines > linesPerMinute {
			o.dropped++
			continue
		}
		line = line[:min(len(line), maxLineLength)]
		o.logger.Info("The NVML worker printed", zap.String("line", strings.ToValidUTF8(string(line), "?")))
	}
	return len(text), nil
}
