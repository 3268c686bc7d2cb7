// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package slurm

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/otel-gpu/nvidiagpureceiver/internal/host"
)

const (
	maxConfigFile   = 16 << 20
	maxIncludeDepth = 4
	// maxListed bounds the names that one list stands for.
	maxListed = 100_000
)

var (
	comment      = regexp.MustCompile(`#.*`)
	continuation = regexp.MustCompile(`\\[ \t\r]*\n`)
	includeLine  = regexp.MustCompile(`(?i)^\s*include\s+(\S+)`)
	setting      = regexp.MustCompile(`(\w+)\s*=\s*(?:"([^"]*)"|(\S+))`)
	// listItem ends at a comma that is not in brackets.
	listItem = regexp.MustCompile(`(?:[^,\[]|\[[^\]]*\])+`)
)

// line holds the settings of one line of a configuration file, by their keys in lower case.
type line map[string]string

// readLines reads one of Slurm's files, and those that it includes.
func readLines(dir host.Path, name string, depth int) ([]line, error) {
	file := dir.Join(name)
	if filepath.IsAbs(name) {
		file.Name = name
	}
	path, err := filepath.EvalSymlinks(file.Resolve())
	if err != nil {
		return nil, err
	}
	data, err := host.ReadFile(path, maxConfigFile)
	if err != nil {
		return nil, err
	}

	var lines []line
	text := continuation.ReplaceAllString(comment.ReplaceAllString(string(data), ""), "")
	for row := range strings.Lines(text) {
		match := includeLine.FindStringSubmatch(row)
		if match == nil {
			lines = append(lines, parseLine(row))
			continue
		}
		if depth == maxIncludeDepth {
			return nil, errors.New("its Include lines go too deep")
		}
		included, err := readLines(dir, match[1], depth+1)
		if err != nil { // This must not pass for a configuration that is not there.
			return nil, fmt.Errorf("%s includes %s: %s", file, match[1], err.Error())
		}
		lines = append(lines, included...)
	}
	return lines, nil
}

func parseLine(text string) line {
	l := line{}
	for _, match := range setting.FindAllStringSubmatch(text, -1) {
		l[strings.ToLower(match[1])] = match[2] + match[3]
	}
	return l
}

// lists reports whether a list such as gpu[01-04],login has a node, by its whole name or its short one.
func lists(list, node string) bool {
	short, _, _ := strings.Cut(node, ".")
	names := expand(list)
	return slices.Contains(names, node) || slices.Contains(names, short)
}

// expand returns the names that a list stands for.
func expand(list string) []string {
	var names []string
	for _, item := range listItem.FindAllString(list, -1) {
		names = appendExpanded(names, item)
	}
	return names
}

func appendExpanded(names []string, item string) []string {
	prefix, rest, hasRanges := strings.Cut(item, "[")
	if !hasRanges {
		return append(names, item)
	}
	ranges, suffix, _ := strings.Cut(rest, "]")
	for span := range strings.SplitSeq(ranges, ",") {
		from, to, isRange := strings.Cut(span, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.Atoi(from)
		last, lastErr := strconv.Atoi(to)
		if firstErr != nil || lastErr != nil {
			continue
		}
		for n := first; n <= min(last, first+maxListed) && len(names) < maxListed; n++ {
			names = appendExpanded(names, fmt.Sprintf("%s%0*d%s", prefix, len(from), n, suffix))
		}
	}
	return names
}
