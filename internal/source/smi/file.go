package smi

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// savedFile is saved output. It is parsed again only when it has changed.
type savedFile struct {
	path string
	info fs.FileInfo
	doc  *document
	err  error
}

func (f *savedFile) read() (*document, error) {
	info, err := os.Stat(f.path)
	if err != nil {
		return nil, fmt.Errorf("nvidia_smi.file: %w", err)
	}
	if f.info == nil || !os.SameFile(info, f.info) || !info.ModTime().Equal(f.info.ModTime()) || info.Size() != f.info.Size() || errors.Is(f.err, fs.ErrPermission) {
		f.info = info
		if f.doc, f.err = f.load(); f.err != nil {
			f.err = fmt.Errorf("nvidia_smi.file: %q %w. Save it with: nvidia-smi -q -x > FILE", f.path, f.err)
		}
	}
	return f.doc, f.err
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
