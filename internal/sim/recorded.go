// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package sim

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim/replay"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source/nvml"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source/recording"
)

// maxRecordedPIDs bounds the processes that a recording can put into the node's /proc.
const maxRecordedPIDs = 10_000

// symbolName keeps all else in a recording out of the linker's script.
var symbolName = regexp.MustCompile(`^nvml\w+$`)

// playback serves a recording to the node's library.
type playback struct {
	folder string
	cancel context.CancelFunc
	done   chan struct{}
}

func (p *playback) stop() {
	p.cancel()
	<-p.done
	_ = os.RemoveAll(p.folder) // It is temporary.
}

// Replay lays out a node in dir whose library answers from a recording, so many times faster than that was made.
// A recording does not say whose its processes were, so they all belong to the host.
func Replay(dir string, r *recording.Recording, speed float64) (*Node, error) {
	scenario := Scenario{Name: "node", Exports: exportsOf(r), Workloads: []Workload{{Processes: processesOf(r)}}}
	if len(scenario.Exports) == 0 {
		return nil, errors.New("the recording holds no start of the driver, so there is nothing to replay")
	}
	n := newNode(dir, scenario)
	if err := errors.Join(n.writeHost(n.host()), n.Print()); err != nil {
		return nil, err
	}
	socket, err := n.serve(replay.NewPlayer(r, speed))
	if err != nil {
		return nil, err
	}
	object, err := compile("libreplay", fmt.Sprintf("-DSOCKET_PATH=%q", socket))
	if err != nil {
		n.Close()
		return nil, err
	}
	if err := n.link(object); err != nil {
		n.Close()
		return nil, err
	}
	return n, nil
}

// serve returns the path of the socket. That is not in the node's folder, whose path may be too long for one.
func (n *Node) serve(player *replay.Player) (string, error) {
	folder, err := os.MkdirTemp("", "replay")
	if err != nil {
		return "", err
	}
	socket := filepath.Join(folder, "socket")
	listener, err := (&net.ListenConfig{}).Listen(context.Background(), "unix", socket)
	if err != nil {
		return "", errors.Join(err, os.Remove(folder))
	}
	ctx, cancel := context.WithCancel(context.Background())
	n.playback = &playback{folder: folder, cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(n.playback.done)
		player.Serve(ctx, listener)
	}()
	return socket, nil
}

// exportsOf returns the symbols that the recorded library had when it was first started.
func exportsOf(r *recording.Recording) []string {
	at := slices.IndexFunc(r.Entries, func(e recording.Entry) bool { return e.Function == nvml.Init })
	if at < 0 {
		return nil
	}
	var exports []string
	for _, function := range r.Entries[at].Exports {
		if symbolName.MatchString(string(function)) {
			exports = append(exports, string(function))
		}
	}
	return exports
}

func processesOf(r *recording.Recording) []Process {
	pids := map[uint32]bool{}
	for i := range r.Entries {
		for _, p := range r.Entries[i].Processes {
			pids[p.PID] = true
		}
		for _, s := range r.Entries[i].Samples {
			pids[s.PID] = true
		}
	}
	delete(pids, 0)
	var processes []Process
	for _, pid := range slices.Sorted(maps.Keys(pids))[:min(len(pids), maxRecordedPIDs)] {
		processes = append(processes, Process{PID: int(pid)})
	}
	return processes
}
