// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package gpu

import (
	"slices"
	"strings"
	"time"
)

// LogKind says what a message of the kernel log reports.
type LogKind string

// The kinds.
const (
	LoggedXid  LogKind = "xid"
	LoggedSXid LogKind = "sxid"
	// OffBus is a GPU that has fallen off the bus, in a message that is not an Xid.
	OffBus LogKind = "off_bus"
	// InitFailed is a GPU that the driver could not start.
	InitFailed LogKind = "init_failed"
)

// LogMessage is what one message of the driver says. It is part of the stored format.
type LogMessage struct {
	Kind LogKind `json:"kind"`
	// BusID is canonical, with function 0, since an Xid names none. For an SXid it is the switch's.
	BusID    string   `json:"bus_id"`
	Code     int      `json:"code,omitzero"`
	Instance Opt[int] `json:"mig_instance"`
	// Fatal is known where the message says more about that than its code does.
	Fatal    Opt[bool]     `json:"fatal"`
	Recovery Opt[Recovery] `json:"recovery"`
}

// IsAbout reports whether the message has a GPU's address.
func (m *LogMessage) IsAbout(d Device) bool {
	withoutFunction, _, _ := strings.Cut(CanonicalBusID(d.BusID), ".")
	return m.BusID == withoutFunction+".0"
}

// LogEntry stands for a number of like messages. It is part of the stored format.
type LogEntry struct {
	LogMessage
	Count int `json:"count"`
	// Time is that of the last.
	Time time.Time `json:"time"`
	// Backlog says that they were written before the log was opened.
	Backlog bool `json:"backlog,omitzero"`
}

// FoldEntry adds an entry to the count of its like, if there is one. The latest stays last.
func FoldEntry(entries []LogEntry, entry LogEntry) []LogEntry {
	if at := slices.IndexFunc(entries, func(e LogEntry) bool { return e.LogMessage == entry.LogMessage }); at >= 0 {
		entry.Count += entries[at].Count
		entries = slices.Delete(entries, at, at+1)
	}
	return append(entries, entry)
}

// LogCursor is the last record of this boot's kernel log that has been read. It is part of the stored format.
type LogCursor struct {
	// Sequence is unknown where the log is read through syslog(2).
	Sequence Opt[uint64] `json:"sequence"`
	// Stamp is in microseconds since the boot.
	Stamp Opt[uint64] `json:"stamp"`
	// Repeats is how many messages before it had the same stamp.
	Repeats int `json:"repeats,omitzero"`
}

// LogBatch is a stretch of the kernel log.
type LogBatch struct {
	Entries []LogEntry
	Cursor  LogCursor
	// CaughtUp says that all that was in the log when it was opened has been read.
	CaughtUp bool
	// Overrun says that the kernel has overwritten records before they were read.
	Overrun bool
}
