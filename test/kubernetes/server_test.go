// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build kubernetes

package kubernetes

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

// server is one of the cluster's programs.
type server struct {
	cmd    *exec.Cmd
	exited chan struct{}
}

func inFolder(name string) string { return filepath.Join(folder, name) }

func writeFiles(files map[string]string) error {
	err := os.MkdirAll(folder, 0o700)
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(inFolder(name), []byte(content), 0o600))
	}
	return err
}

// startServer starts a program, and returns once ready returns no error.
func startServer(ready func() error, program string, arguments ...string) (*server, error) {
	log, err := os.OpenFile(inFolder(program+".log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	s := &server{cmd: exec.CommandContext(context.Background(), program, arguments...), exited: make(chan struct{})}
	s.cmd.Stdout = log
	s.cmd.Stderr = log
	if err := s.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = s.cmd.Wait() // Tests stop it too.
		close(s.exited)
	}()
	deadline := time.After(2 * harness.Timeout)
	for err := ready(); err != nil; err = ready() {
		select {
		case <-s.exited:
			return nil, fmt.Errorf("%s ended: %s", program, s.cmd.ProcessState)
		case <-deadline:
			return nil, fmt.Errorf("%s is not ready: %w", program, err)
		case <-time.After(250 * time.Millisecond):
		}
	}
	return s, nil
}

func (s *server) stop() error {
	if err := s.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		return err
	}
	select {
	case <-s.exited:
		return nil
	case <-time.After(harness.Timeout):
		return fmt.Errorf("%s did not end", s.cmd.Args[0])
	}
}

// output runs a program to its end. An error holds what the program wrote to stderr.
func output(input, program string, arguments ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*harness.Timeout)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, arguments...)
	cmd.Stdin = strings.NewReader(input)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w: %s", cmd, err, &stderr)
	}
	return strings.TrimSpace(string(stdout)), err
}

func printServerLogs() {
	paths, _ := filepath.Glob(inFolder("*.log"))
	for _, path := range paths {
		log, _ := os.ReadFile(path)
		lines := strings.SplitAfter(string(log), "\n")
		fmt.Fprintf(os.Stderr, "\nThe end of %s:\n%s", filepath.Base(path), strings.Join(lines[max(len(lines)-30, 0):], ""))
	}
}
