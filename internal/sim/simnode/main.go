// Command simnode lays out a simulated node in a folder: root/ is for the receiver's root_path, and
// lib/libnvidia-ml.so.1 for its nvml.library_path. It must run inside this module.
//
// It then runs a command, if it is given one. The node's kubelet answers for as long as that runs.
package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
)

func main() {
	if len(os.Args) < 3 {
		fmt.Fprintln(os.Stderr, "usage: simnode SCENARIO.yaml FOLDER [COMMAND...]")
		os.Exit(2)
	}
	if err := run(os.Args[1], os.Args[2], os.Args[3:]); err != nil {
		fmt.Fprintln(os.Stderr, "simnode:", err)
		os.Exit(1)
	}
}

func run(path, folder string, command []string) error {
	scenario, err := sim.LoadScenario(path)
	if err != nil {
		return err
	}
	node, err := sim.New(folder, scenario)
	if err != nil {
		return err
	}
	defer node.Close()
	if len(command) == 0 {
		return nil
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	if err := cmd.Run(); ctx.Err() == nil {
		return err
	}
	return nil
}
