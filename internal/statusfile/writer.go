// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package statusfile

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/deadline"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// Writer replaces one file. A file system that hangs costs it one wait.
type Writer struct {
	path   string
	writes deadline.Input[struct{}]
}

// NewWriter does not touch the file.
func NewWriter(path string) *Writer {
	return &Writer{path: path, writes: deadline.Input[struct{}]{Timeout: time.Second}}
}

// Write returns why the file is not being kept up to date, if it is not.
func (w *Writer) Write(ctx context.Context, s *Status) []gpu.Problem {
	_, err := w.writes.Read(ctx, func() (struct{}, error) { return struct{}{}, w.replace(s) })
	merelyLate := errors.Is(err, deadline.ErrLate) && !w.writes.Stuck()
	if err == nil || merelyLate {
		return nil
	}
	problem := gpu.Explain("status file", "The verdict cannot be written to "+w.path, err)
	return []gpu.Problem{problem.WithRemedy("Let the collector write to its folder, or change health.status_file")}
}

// replace lets no reader see a part of the file. Its errors leave out the temporary name, so that each is said once.
func (w *Writer) replace(s *Status) error {
	data, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		return err
	}
	folder := filepath.Dir(w.path)
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	file, err := os.CreateTemp(folder, "."+filepath.Base(w.path))
	if err != nil {
		return errors.Unwrap(err)
	}
	_, writeErr := file.Write(append(data, '\n'))
	// The check may run as any user, whatever the collector's umask.
	err = cmp.Or(writeErr, file.Chmod(0o644), file.Close())
	if err == nil {
		err = os.Rename(file.Name(), w.path)
	}
	if err != nil {
		_ = os.Remove(file.Name()) // The first error is the cause.
		return cmp.Or(errors.Unwrap(err), err)
	}
	return nil
}
