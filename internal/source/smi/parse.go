// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package smi

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxOutput = 64 << 20
	maxGPUs   = 256
)

var (
	rootElement = regexp.MustCompile(`<nvidia_smi_log[\s>]`)
	// A tenant chooses its process's name, which may hold anything. It is not used, so it is not parsed.
	processName = regexp.MustCompile(`(?ms)^[ \t]*<process_name>.*?</process_name>[ \t\r]*$`)
	csvHeader   = regexp.MustCompile(`(?m)^[^\n<|]+, [^\n<|]+$`)

	errCutOff   = errors.New("is cut off before the end of its XML")
	errTooLarge = fmt.Errorf("is larger than the limit of %d MiB", maxOutput>>20)
)

// parse reads the output of nvidia-smi -q -x. Its errors continue a sentence that names the input.
//
// It begins at the root element, so prompts and warnings are passed over, and no DTD or entity is ever seen.
func parse(data []byte) (*document, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return nil, fmt.Errorf("is not text: %w", err)
	}
	root := rootElement.FindIndex(data)
	if root == nil {
		return nil, notXML(data)
	}
	var doc document
	err = xml.NewDecoder(bytes.NewReader(withoutProcessNames(data[root[0]:]))).Decode(&doc)
	syntax, malformed := errors.AsType[*xml.SyntaxError](err)
	switch {
	case err == nil && len(doc.GPUs) > maxGPUs:
		return nil, fmt.Errorf("has more than the limit of %d GPUs", maxGPUs)
	case err == nil:
		return &doc, nil
	case errors.Is(err, io.ErrUnexpectedEOF) || !bytes.Contains(data, []byte("</nvidia_smi_log>")):
		return nil, errCutOff
	case malformed:
		return nil, fmt.Errorf("is not well-formed XML at line %d: %.100s", syntax.Line+bytes.Count(data[:root[0]], []byte("\n")), syntax.Msg)
	default:
		return nil, fmt.Errorf("is not usable XML: %w", err)
	}
}

func withoutProcessNames(data []byte) []byte {
	return processName.ReplaceAllFunc(data, func(name []byte) []byte {
		// In a file that was edited, a name may not end its line, and the match then runs on over other elements.
		if bytes.Count(name, []byte("<process_name>")) > 1 && bytes.Contains(name, []byte("</process_info>")) {
			return name
		}
		return bytes.Repeat([]byte("\n"), bytes.Count(name, []byte("\n")))
	})
}

// notXML says what the input is instead.
func notXML(data []byte) error {
	start := strings.TrimSpace(string(data[:min(len(data), 4096)]))
	switch {
	case start == "":
		return errors.New("is empty")
	case strings.Contains(start, "NVSMI LOG"):
		return errors.New("is nvidia-smi's plain-text report, not XML")
	case strings.Contains(start, "| NVIDIA-SMI"):
		return errors.New("is nvidia-smi's plain-text table, not XML")
	case strings.HasPrefix(start, "<?xml") && len(data) < 200:
		return errors.New("is cut off before its first element")
	case strings.HasPrefix(start, "<"):
		return errors.New("is XML without an nvidia_smi_log element")
	case csvHeader.MatchString(start) && !strings.Contains(start, "NVIDIA-SMI has failed"):
		return errors.New("is CSV, not XML")
	default:
		return fmt.Errorf("holds no XML, but %s", excerpt(start))
	}
}

// excerpt quotes the start of what a program printed.
func excerpt(text string) string {
	return fmt.Sprintf("%.400q", strings.Join(strings.Fields(text[:min(len(text), 4096)]), " "))
}
