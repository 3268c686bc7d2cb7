// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package sim

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Node is a simulated node in a folder. Only its kubelet, and a replay, need the process that made it.
type Node struct {
	// Root is for the receiver's root_path, and Library for nvml.library_path.
	Root, Library string
	Scenario      Scenario

	// history holds, for each GPU, every load that it has had, since counters are sums over them.
	history map[int][]segment
	resets  map[int]reset
	// xidTimes holds when each GPU's Xids happened.
	xidTimes map[int][]float64
	// wallOffset is the wall clock less the monotonic one, in seconds.
	wallOffset float64
	// hostFiles holds what was last written under Root.
	hostFiles map[string]string
	// births gives each process a start time of its own.
	births map[birth]int
	born   int
	// boots and logged count the node's reboots, and the records of its kernel log.
	boots, logged int
	kubelet       kubeletServer
	// playback is set on a node that replays a recording.
	playback *playback
}

// reset is a GPU's latest: the value of GPU.Resets, and when it took that value.
type reset struct {
	count int
	at    float64
}

func newNode(dir string, s Scenario) *Node {
	return &Node{
		Root:       filepath.Join(dir, "root"),
		Library:    filepath.Join(dir, "lib/libnvidia-ml.so.1"),
		Scenario:   s,
		history:    map[int][]segment{},
		resets:     map[int]reset{},
		xidTimes:   map[int][]float64{},
		births:     map[birth]int{},
		wallOffset: float64(time.Now().UnixMicro())/1e6 - monotonic(),
	}
}

// New lays out a node in dir.
func New(dir string, s Scenario) (*Node, error) {
	n := newNode(dir, s)
	// The loads have been running for a while.
	if err := n.apply(max(monotonic()-20, 0)); err != nil {
		return nil, err
	}
	return n, n.InstallLibrary()
}

// Update changes the scenario from now on.
func (n *Node) Update(change func(*Scenario)) error {
	change(&n.Scenario)
	return n.apply(monotonic())
}

// Booted is when the node was started.
func (n *Node) Booted() time.Time { return time.Unix(int64(n.wallOffset), 0) }

// Close stops the kubelet, and the replay of a recording.
func (n *Node) Close() {
	n.kubelet.stop()
	if n.playback != nil {
		n.playback.stop()
	}
}

// apply writes the node. A process exists for as long as the driver lists it.
func (n *Node) apply(now float64) error {
	state, err := n.state(now)
	if err != nil {
		return err
	}
	files := n.host()
	if err := n.writeHost(files); err != nil {
		return err
	}
	if err := writeFile(filepath.Join(filepath.Dir(n.Library), "state"), state); err != nil {
		return err
	}
	if err := n.Print(); err != nil {
		return err
	}
	if err := n.kubelet.apply(n.Root, &n.Scenario); err != nil {
		return err
	}
	return n.pruneHost(files)
}

// Call is one call to the library. GPM entries appear as functions named "gpm/ID".
type Call struct{ Function, UUID string }

// Calls returns the calls so far. The scenario must have LogCalls.
func (n *Node) Calls() ([]Call, error) {
	data, err := os.ReadFile(filepath.Join(filepath.Dir(n.Library), callLog))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var calls []Call
	for line := range strings.Lines(string(data)) {
		function, uuid, _ := strings.Cut(strings.TrimSpace(line), " ")
		calls = append(calls, Call{Function: function, UUID: uuid})
	}
	return calls, err
}

// monotonic is the stand-in's clock, in seconds.
func monotonic() float64 {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &t) // This clock always exists.
	return float64(t.Nano()) / 1e9
}

// writeFile replaces a file in one step, so that no reader sees half of it.
func writeFile(path string, data []byte) error {
	return replace(path, func(temporary string) error { return os.WriteFile(temporary, data, 0o644) })
}

// replace has create make a file beside path, and then renames it to path.
func replace(path string, create func(temporary string) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	temporary := filepath.Join(filepath.Dir(path), ".new")
	if err := create(temporary); err != nil {
		return err
	}
	// The stand-in tells versions of a file apart by inode and time, and a file system reuses both quickly.
	if info, err := os.Lstat(temporary); err == nil && info.Mode().IsRegular() {
		if err := os.Chtimes(temporary, time.Now(), time.Now()); err != nil {
			return err
		}
	}
	return os.Rename(temporary, path)
}
