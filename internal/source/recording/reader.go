// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package recording

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxSize = 256 << 20
	maxLine = 4 << 20
)

var (
	errForeign = errors.New("is not a recording: it does not begin with the header that gpu-doctor --record writes. If it is compressed, unpack it")
	errCutOff  = errors.New("is cut off before its last line. Copy it again, or record it again")
)

// Load reads a file.
func Load(path string) (*Recording, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%q is not a regular file", path)
	}
	if info.Size() > maxSize {
		return nil, fmt.Errorf("%q is larger than the limit of %d MiB", path, maxSize>>20)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	r, err := read(file)
	if err != nil {
		return nil, fmt.Errorf("%q %w", path, err)
	}
	return r, nil
}

// lines yields the lines of a file that are not blank.
type lines struct {
	*bufio.Scanner
	number int
}

func (l *lines) next() bool {
	for l.Scan() {
		l.number++
		if len(bytes.TrimSpace(l.Bytes())) > 0 {
			return true
		}
	}
	return false
}

// read returns errors that continue a sentence that names the file.
func read(file io.Reader) (*Recording, error) {
	in := &lines{Scanner: bufio.NewScanner(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())))}
	in.Buffer(nil, maxLine)
	if err := readHeader(in); err != nil {
		return nil, err
	}
	r := &Recording{}
	for in.next() {
		var line struct {
			Entry
			lastLine
		}
		if err := json.Unmarshal(in.Bytes(), &line); err != nil {
			return nil, badLine(in, err)
		}
		if line.End != nil {
			return r, r.finish(*line.End, in)
		}
		if line.Function == "" {
			return nil, fmt.Errorf("is damaged at line %d: that is not a call", in.number)
		}
		r.Entries = append(r.Entries, line.Entry)
	}
	if err := in.Err(); err != nil {
		return nil, fmt.Errorf("cannot be read past line %d: %w", in.number, err)
	}
	return nil, errCutOff
}

func readHeader(in *lines) error {
	if !in.next() && in.Err() == nil {
		return errors.New("is empty")
	}
	var h header
	err := json.Unmarshal(in.Bytes(), &h)
	opening := `{"format":"` + formatName
	beginsLikeOne := len(in.Bytes()) > 0 && strings.HasPrefix(opening, in.Text())
	switch {
	case err != nil && (beginsLikeOne || strings.Contains(in.Text(), formatName)):
		return badLine(in, err)
	case err != nil || h.Format != formatName || h.Version < 1:
		return errForeign
	case h.Version > Version:
		return fmt.Errorf("has format version %d, and this release reads up to %d. Use a newer release", h.Version, Version)
	default:
		return nil
	}
}

// badLine explains a line that does not parse. If it is the last, the file is only cut off.
func badLine(in *lines, err error) error {
	number := in.number
	if _, malformed := errors.AsType[*json.SyntaxError](err); malformed && !in.next() {
		return errCutOff
	}
	return fmt.Errorf("is damaged at line %d: %w", number, err)
}

func (r *Recording) finish(end trailer, in *lines) error {
	if end.Calls != len(r.Entries) {
		return fmt.Errorf("has %d calls, and its last line says %d: lines were lost or added", len(r.Entries), end.Calls)
	}
	if in.next() {
		return fmt.Errorf("goes on at line %d, after its end. Keep one recording in a file", in.number)
	}
	r.Duration = end.Duration
	slices.SortStableFunc(r.Entries, func(a, b Entry) int { return cmp.Compare(a.At, b.At) })
	return nil
}
