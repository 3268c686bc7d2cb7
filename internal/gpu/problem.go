// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package gpu

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// Problem is something that keeps data from being read. It is the one error type whose text is meant for an operator.
type Problem struct {
	// Subject stays the same for as long as the problem lasts, so that it is reported once.
	Subject  string
	Severity Severity
	// Cause says what is missing and why. Remedy says what to do, if anything can be done. Neither ends in a full stop.
	Cause, Remedy string
	// BlamesDriver says that no job could use the driver either, so that the collector's set-up is not the cause.
	BlamesDriver bool
}

// Error is the message for the log. It is one line, whatever names a tenant has put into it.
func (p Problem) Error() string {
	message := strings.TrimSuffix(p.Cause, ".") + "."
	if p.Remedy != "" {
		message += " " + p.Remedy + "."
	}
	return controlCharacter.ReplaceAllStringFunc(message, func(c string) string { return strings.Trim(strconv.QuoteToASCII(c), `"`) })
}

var controlCharacter = regexp.MustCompile(`[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]`)

// Explain makes a problem of an error. consequence says what is missing because of it, as in "No GPU can be read".
// If the error is itself a Problem, its remedy is kept.
func Explain(subject, consequence string, err error) Problem {
	inner, ok := errors.AsType[Problem](err)
	if !ok {
		inner.Cause = err.Error()
	}
	return Problem{Subject: subject, Cause: consequence + ": " + inner.Cause, Remedy: inner.Remedy, BlamesDriver: inner.BlamesDriver}
}

// WithRemedy returns the problem with one more sentence in its remedy.
func (p Problem) WithRemedy(sentence string) Problem {
	if p.Remedy != "" {
		p.Remedy += ". "
	}
	p.Remedy += sentence
	return p
}

// Severity ranks problems. Its zero value is Warning.
type Severity int

// The severities.
const (
	// Note is a limit of the hardware or the set-up that needs no action.
	Note Severity = iota - 1
	Warning
	// Error is a GPU that cannot be read.
	Error
)

func (s Severity) String() string {
	switch s {
	case Note:
		return "note"
	case Error:
		return "error"
	default:
		return "warning"
	}
}
