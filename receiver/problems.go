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

// problemLog reports each problem when it begins, and again when it has cleared.
type problemLog struct {
	logger *zap.Logger
	// known goes by subject.
	known map[string]*loggedProblem
}

type loggedProblem struct {
	// messages are those that were reported since it last cleared.
	messages     map[string]bool
	severity     gpu.Severity
	lastSeen     time.Time
	timesCleared int
	quietUntil   time.Time
}

func newProblemLog(logger *zap.Logger) *problemLog {
	return &problemLog{logger: logger, known: map[string]*loggedProblem{}}
}

// update takes the current problems. It logs the changes, except for new errors, which it returns.
func (l *problemLog) update(now time.Time, problems []gpu.Problem) []error {
	var failures []error
	for _, p := range problems {
		if isNews := l.see(now, p); !isNews {
			continue
		}
		switch p.Severity {
		case gpu.Note:
			l.logger.Debug(p.Error())
		case gpu.Warning:
			l.logger.Warn(p.Error())
		case gpu.Error:
			failures = append(failures, p)
		}
	}
	l.clearUnseen(now)
	return failures
}

// see records that a problem is there, and reports whether it should be logged.
func (l *problemLog) see(now time.Time, p gpu.Problem) bool {
	known := l.known[p.Subject]
	if known == nil {
		known = &loggedProblem{messages: map[string]bool{}}
		l.known[p.Subject] = known
	}
	known.lastSeen = now
	known.severity = p.Severity
	message := p.Error()
	if known.messages[message] || len(known.messages) >= maxWordings || now.Before(known.quietUntil) {
		return false
	}
	known.messages[message] = true
	return true
}

func (l *problemLog) clearUnseen(now time.Time) {
	for subject, known := range l.known {
		switch {
		case known.lastSeen.Equal(now):
		case len(known.messages) > 0:
			if known.severity != gpu.Note {
				l.logger.Info("The problem has cleared", zap.String("subject", subject))
			}
			clear(known.messages)
			known.timesCleared++
			if known.timesCleared > 1 {
				known.quietUntil = now.Add(quietFor)
			}
		case now.Sub(known.lastSeen) > quietFor:
			delete(l.known, subject)
		}
	}
}
