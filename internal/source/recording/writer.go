// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package recording

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/source/nvml"
)

// Writer writes a recording. It leaves out what would identify a GPU. It may be used from any goroutine.
type Writer struct {
	start time.Time

	mu      sync.Mutex
	out     *meter
	encoder *json.Encoder
	calls   int
	// aliases holds the UUID that is written in place of each real one.
	aliases map[string]string
	// full is when the size limit was reached, or 0.
	full Seconds
	err  error
}

// meter counts the bytes that pass through it.
type meter struct {
	io.Writer
	bytes int
}

func (m *meter) Write(p []byte) (int, error) {
	m.bytes += len(p)
	return m.Writer.Write(p)
}

// NewWriter begins a recording now.
func NewWriter(out io.Writer) *Writer {
	w := &Writer{start: time.Now(), out: &meter{Writer: out}, aliases: map[string]string{}}
	w.encoder = json.NewEncoder(w.out)
	w.err = w.encoder.Encode(header{Format: formatName, Version: Version})
	return w
}

// Elapsed is the time since the recording began.
func (w *Writer) Elapsed() time.Duration { return time.Since(w.start) }

// Calls counts the entries so far.
func (w *Writer) Calls() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.calls
}

// Add writes an entry. Close reports any error.
func (w *Writer) Add(e Entry) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err != nil || w.full > 0 {
		return
	}
	if w.out.bytes > maxSize-maxLine {
		w.full = SecondsOf(w.Elapsed())
		return
	}
	switch e.Function {
	case nvml.GetUUID:
		e.Text = w.alias(e.Text)
	case nvml.GetSerial:
		e.Text = strings.Repeat("0", len(e.Text))
	default:
	}
	if e.Outcome != "" {
		e.Return = nvml.Unknown // 0 would read as success.
	}
	w.calls++
	w.err = w.encoder.Encode(e)
}

func (w *Writer) alias(uuid string) string {
	if uuid != "" && w.aliases[uuid] == "" {
		kind := "GPU"
		if strings.HasPrefix(uuid, "MIG") {
			kind = "MIG"
		}
		w.aliases[uuid] = fmt.Sprintf("%s-00000000-0000-4000-8000-%012d", kind, len(w.aliases))
	}
	return w.aliases[uuid]
}

// Summary says what a recording holds.
type Summary struct {
	Calls    int
	Duration time.Duration
	// Full says that it ended early, at the size limit.
	Full bool
}

// Close ends the recording. It does not close the file.
func (w *Writer) Close() (Summary, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	end := trailer{Calls: w.calls, Duration: SecondsOf(w.Elapsed())}
	if w.full > 0 {
		end.Duration = w.full
	}
	err := w.err
	if err == nil {
		err = w.encoder.Encode(lastLine{End: &end})
	}
	w.err = io.ErrClosedPipe // A worker that is still ending adds nothing after the trailer.
	return Summary{Calls: w.calls, Duration: end.Duration.Duration(), Full: w.full > 0}, err
}
