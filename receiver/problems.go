// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package receiver

import (
	"time"

	"go.uber.org/zap"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const (
	// A problem that has cleared twice in quick succession is reported at most once in quietFor,
	// so that one that flaps cannot flood the log.
	quietFor = time.Minute
	// maxWordings bounds the reports of one problem whose message keeps changing.
	maxWordings = 3
)

// problemLog reports each problem when it begins, and again when it is mended.
type problemLog struct {
	logger *zap.Logger
	known  map[string]*loggedProblem
}

type loggedProblem struct {
	// messages are those that were reported since it was last mended.
	messages  map[string]bool
	lastSeen  time.Time
	relapses  int
	quietTill time.Time
	note      bool
}

func newProblemLog(logger *zap.Logger) *problemLog {
	return &problemLog{logger: logger, known: map[string]*loggedProblem{}}
}

// update takes the current problems. It logs the changes, except for new errors, which it returns.
func (l *problemLog) update(now time.Time, problems []gpu.Problem) (failures []error) {
	for _, p := range problems {
		known := l.known[p.Subject]
		if known == nil {
			known = &loggedProblem{messages: map[string]bool{}}
			l.known[p.Subject] = known
		}
		known.lastSeen, known.note = now, p.Severity == gpu.Note
		if known.messages[p.Error()] || len(known.messages) >= maxWordings || now.Before(known.quietTill) {
			continue
		}
		known.messages[p.Error()] = true
		switch p.Severity {
		case gpu.Note:
			l.logger.Debug(p.Error())
		case gpu.Warning:
			l.logger.Warn(p.Error())
		case gpu.Error:
			failures = append(failures, p)
		}
	}
	for subject, known := range l.known {
		switch {
		case known.lastSeen.Equal(now):
		case len(known.messages) > 0:
			if !known.note {
				l.logger.Info("The problem has cleared", zap.String("subject", subject))
			}
			clear(known.messages)
			if known.relapses++; known.relapses > 1 {
				known.quietTill = now.Add(quietFor)
			}
		case now.Sub(known.lastSeen) > quietFor:
			delete(l.known, subject)
		}
	}
	return failures
}
