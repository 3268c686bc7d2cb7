// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package smi

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/otel-gpu/nvidiagpureceiver/internal/deadline"
)

// savedFile is saved output. It is parsed again only when it has changed.
type savedFile struct {
	path  string
	reads deadline.Input[*document]

	// These belong to the read that is running.
	info fs.FileInfo
	doc  *document
	err  error
}

// readInTime is read, but gives up on a file that does not answer.
func (f *savedFile) readInTime(ctx context.Context) (*document, error) {
	doc, err := f.reads.Read(ctx, f.read)
	if errors.Is(err, deadline.ErrLate) {
		return nil, fmt.Errorf("nvidia_smi.file: %q does not answer. Check the mount that it is on", f.path)
	}
	return doc, err
}

func (f *savedFile) read() (*document, error) {
	info, err := os.Stat(f.path)
	if err != nil {
		return nil, fmt.Errorf("nvidia_smi.file: %w", err)
	}
	if f.isCurrent(info) {
		return f.doc, f.err
	}
	f.info = info
	f.doc, f.err = f.load()
	if f.err != nil {
		f.err = fmt.Errorf("nvidia_smi.file: %q %w. Save it with: nvidia-smi -q -x > FILE", f.path, f.err)
	}
	return f.doc, f.err
}

// isCurrent reports whether the last outcome still holds. A change of permissions does not show in a file's time.
func (f *savedFile) isCurrent(info fs.FileInfo) bool {
	if f.info == nil || errors.Is(f.err, fs.ErrPermission) {
		return false
	}
	return os.SameFile(info, f.info) && info.ModTime().Equal(f.info.ModTime()) && info.Size() == f.info.Size()
}

func (f *savedFile) load() (*document, error) {
	if !f.info.Mode().IsRegular() {
		return nil, errors.New("is not a regular file")
	}
	if f.info.Size() > maxOutput {
		return nil, errTooLarge
	}
	file, err := os.Open(f.path)
	if err != nil {
		return nil, fmt.Errorf("cannot be opened (%w)", err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxOutput))
	if err != nil {
		return nil, fmt.Errorf("cannot be read (%w)", err)
	}
	return parse(data)
}
