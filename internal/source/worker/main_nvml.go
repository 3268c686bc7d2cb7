// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build linux && cgo

package worker

import (
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/otel-gpu/nvidiagpureceiver/internal/source/nvml"
)

// Available says whether this build can read NVML.
const Available = true

// The collector's builder owns main, so this is the only place where a worker can take over.
func init() {
	if os.Getenv(marker) == "" {
		return
	}
	// Signals for the whole process group or service are the parent's to act on.
	signal.Ignore(syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	// Left to the runtime, SIGQUIT would give the same exit status as a crash of the library.
	quit := make(chan os.Signal, 1)
	signal.Notify(quit, syscall.SIGQUIT)

	// An init function is tied to the main thread, and waking that for each request would cost two context switches.
	go serveParent()
	<-quit
	os.Exit(quitStatus)
}

// serveParent does not shut NVML down: that call can hang, and exiting closes the devices.
func serveParent() {
	// The library starts helpers such as nvidia-modprobe, which must not keep the pipes open.
	syscall.CloseOnExec(requestFD)
	syscall.CloseOnExec(replyFD)
	// Waiting in the runtime's poller leaves a thread free for the calls.
	_ = syscall.SetNonblock(requestFD, true)

	serve(os.NewFile(requestFD, "requests"), os.NewFile(replyFD, "replies"), func(path string) (library, error) {
		return nvml.Load(path)
	})
	os.Exit(0)
}

// startCommand starts a worker. The calling goroutine must be locked to its thread.
func startCommand(cmd *exec.Cmd) error {
	// A worker that has been stopped cannot notice that its pipe has closed.
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	// While a Go program is in C, its runtime wakes every 20 µs to look. Slack, which a child inherits, spares most of that.
	_ = unix.Prctl(unix.PR_SET_TIMERSLACK, uintptr(time.Millisecond), 0, 0, 0)
	defer unix.Prctl(unix.PR_SET_TIMERSLACK, 0, 0, 0, 0) //nolint:errcheck // 0 restores the thread's default.
	return cmd.Start()
}
