// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source/recording"
)

const usage = `usage: simnode SCENARIO.yaml FOLDER [COMMAND...]
       simnode --replay RECORDING FOLDER COMMAND...`

func main() {
	arguments := os.Args[1:]
	layOut := simulate
	minArguments := 2
	if len(arguments) > 0 && arguments[0] == "--replay" {
		arguments = arguments[1:]
		layOut = replay
		minArguments = 3
	}
	if len(arguments) < minArguments {
		fmt.Fprintln(os.Stderr, usage)
		os.Exit(2)
	}
	node, err := layOut(arguments[0], arguments[1])
	if err == nil {
		err = run(node, arguments[2:])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "simnode:", err)
		os.Exit(1)
	}
}

func simulate(path, folder string) (*sim.Node, error) {
	scenario, err := sim.LoadScenario(path)
	if err != nil {
		return nil, err
	}
	return sim.New(folder, scenario)
}

func replay(path, folder string) (*sim.Node, error) {
	r, err := recording.Load(path)
	if err != nil {
		return nil, err
	}
	node, err := sim.Replay(folder, r, 1)
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(os.Stderr, "Replaying %.0f s from the driver's first call. After that the driver is gone.\n", r.Duration)
	return node, nil
}

// run runs the command, if there is one, and then closes the node.
func run(node *sim.Node, command []string) error {
	defer node.Close()
	if len(command) == 0 {
		return nil
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	err := cmd.Run()
	if ctx.Err() != nil {
		return nil // An interrupt is the usual way to end it.
	}
	return err
}
