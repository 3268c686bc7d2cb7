// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package kernellog

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

func xid(code int) string {
	return fmt.Sprintf("NVRM: Xid (PCI:0000:3b:00): %d, pid=1, name=a, text", code)
}

func kmsg(sequence int, text string) string {
	return fmt.Sprintf("4,%d,%d,-;%s\n", sequence, sequence*1e6, text)
}

// listener adds up what a Follower delivers.
type listener struct {
	Follower
	mu           sync.Mutex
	counts       map[int]int
	last         gpu.LogBatch
	entries      []gpu.LogEntry
	largestBatch int
	overrun      bool
}

func newListener(path string) *listener {
	l := &listener{counts: map[int]int{}}
	l.Path = path
	l.Deliver = func(batch gpu.LogBatch) {
		l.mu.Lock()
		defer l.mu.Unlock()
		for _, e := range batch.Entries {
			l.counts[e.Code] += e.Count
			l.entries = []gpu.LogEntry{e}
		}
		l.last = batch
		l.largestBatch = max(l.largestBatch, len(batch.Entries))
		l.overrun = l.overrun || batch.Overrun
	}
	return l
}

// during follows the log while steps runs.
func (l *listener) during(t *testing.T, follow func(context.Context) error, steps func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		for ctx.Err() == nil {
			if err := follow(ctx); ctx.Err() == nil && !assert.NoError(t, err) {
				return
			}
		}
	})
	steps()
	cancel()
	running.Wait()
}

func settle() { time.Sleep(5 * time.Second) }

func appendTo(t *testing.T, path, text string) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	require.NoError(t, err)
	_, err = file.WriteString(text)
	require.NoError(t, errors.Join(err, file.Close()))
}

func TestFileIsReadFromItsStartAndFollowed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "kmsg")
		appendTo(t, path, "\ufeff3,1,7000000,c,caller=T1;"+xid(48)+"\r\n SUBSYSTEM=pci\n")
		l := newListener(path)
		l.Booted = time.Now().Add(-time.Hour)
		l.during(t, l.Follow, func() {
			synctest.Wait()
			assert.Equal(t, l.Booted.Add(7*time.Second), l.entries[0].Time)
			assert.True(t, l.entries[0].Backlog)

			appendTo(t, path, "12,2,8000000,-;"+xid(79)+"\n") // User space wrote this one.
			appendTo(t, path, kmsg(3, strings.Repeat("x", 100_000)))
			whole := kmsg(4, xid(119))
			appendTo(t, path, whole[:len(whole)-30])
			settle()
			appendTo(t, path, whole[len(whole)-30:])
			settle()

			require.NoError(t, os.Rename(path, path+".1"))
			appendTo(t, path, whole+kmsg(5, xid(13)))
			settle()
		})
		assert.Equal(t, map[int]int{48: 1, 119: 1, 13: 1}, l.counts)
	})
}

func TestReadingGoesOnAfterTheCursor(t *testing.T) {
	for _, cursor := range []gpu.LogCursor{{Sequence: gpu.Some[uint64](2)}, {Stamp: gpu.Some[uint64](2e6)}} {
		synctest.Test(t, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "kmsg")
			appendTo(t, path, kmsg(1, xid(13))+kmsg(2, xid(31))+kmsg(3, xid(43)))
			l := newListener(path)
			l.Cursor = cursor
			l.during(t, l.Follow, settle)
			assert.Equal(t, map[int]int{43: 1}, l.counts)
		})
	}
}

func TestFloodLosesNoCountAndComesInSmallBatches(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "kmsg")
		var flood strings.Builder
		for i := range 20_000 {
			flood.WriteString(kmsg(i, xid(1+i%500)))
		}
		appendTo(t, path, flood.String())
		l := newListener(path)
		l.during(t, l.Follow, settle)
		assert.Len(t, l.counts, 500)
		assert.Equal(t, 40, l.counts[500])
		assert.LessOrEqual(t, l.largestBatch, maxEntries)
	})
}

func TestFileInAnotherFormatIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "dmesg")
	appendTo(t, path, "[    5.000000] "+xid(79)+"\n")
	l := newListener(path)
	assert.ErrorContains(t, l.Follow(t.Context()), "does not hold records as /dev/kmsg gives them")
	assert.False(t, l.last.CaughtUp)
}

// ring stands in for the kernel's buffer.
type ring struct {
	mu    sync.Mutex
	lines []string
}

func (r *ring) print(priority, microseconds int, message string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for line := range strings.SplitSeq(message, "\n") {
		r.lines = append(r.lines, fmt.Sprintf("<%d>[%5d.%06d] %s\n", priority, microseconds/1e6, microseconds%1e6, line))
	}
}

func (r *ring) copyEnd(buffer []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	first := len(r.lines)
	for size := 0; first > 0 && size+len(r.lines[first-1]) <= len(buffer); first-- {
		size += len(r.lines[first-1])
	}
	return copy(buffer, strings.Join(r.lines[first:], "")), nil
}

func TestBufferIsCopiedWithoutLossOrRepeats(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var r ring
		r.print(4, 1, "NVRM: The NVIDIA GPU 0000:b3:00.0\nNVRM: (PCI ID: 10de:26b5) has\nNVRM: fallen off the bus and so on")
		r.print(4, 2, "a tenant's file is called x\n"+xid(79))
		r.print(12, 3, xid(79))
		r.print(4, 4, xid(13))
		r.print(4, 4, xid(13))
		l := newListener("")
		l.during(t, func(ctx context.Context) error { return l.followBuffer(ctx, r.copyEnd) }, func() {
			settle()
			r.print(4, 4, xid(13))
			for i := range 5000 {
				r.print(4, 1e6+i, xid(45))
			}
			settle()
			r.print(4, 999, xid(31)) // Another CPU's clock is behind.
			settle()
		})
		assert.Equal(t, map[int]int{0: 1, 13: 3, 45: 5000, 31: 1}, l.counts)
		assert.False(t, l.overrun)
	})
}

func TestBufferThatHasLappedTheCursorSaysSo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var r ring
		r.print(4, 9, xid(13))
		l := newListener("")
		l.Cursor.Stamp = gpu.Some[uint64](5)
		l.during(t, func(ctx context.Context) error { return l.followBuffer(ctx, r.copyEnd) }, settle)
		assert.True(t, l.overrun)
		assert.Equal(t, 1, l.counts[13])
	})
}

func TestThisMachinesLogEndsAtTheSameRecordByBothWays(t *testing.T) {
	_, bufferErr := readKernelBuffer(make([]byte, smallestCopy))
	device, deviceErr := os.Open("/dev/kmsg")
	if runtime.GOOS != "linux" || errors.Is(bufferErr, fs.ErrPermission) || deviceErr != nil {
		t.Skip("the kernel log may not be read here")
	}
	require.NoError(t, device.Close())

	endOf := func(l *listener, follow func(context.Context) error) gpu.Opt[uint64] {
		l.during(t, follow, func() {
			assert.Eventually(t, func() bool {
				l.mu.Lock()
				defer l.mu.Unlock()
				return l.last.CaughtUp
			}, 30*time.Second, 10*time.Millisecond)
		})
		return l.Cursor.Stamp
	}
	// The kernel may print between the two readings.
	assert.Eventually(t, func() bool {
		byDevice := newListener("/dev/kmsg")
		bySyscall := newListener("/dev/kmsg")
		deviceEnd := endOf(byDevice, byDevice.Follow)
		syscallEnd := endOf(bySyscall, func(ctx context.Context) error { return bySyscall.followBuffer(ctx, readKernelBuffer) })
		return deviceEnd == syscallEnd
	}, time.Minute, 10*time.Millisecond)
}

func TestLinesThatKeepComingHoldNoXidBack(t *testing.T) {
	device, kernel, err := os.Pipe()
	require.NoError(t, err)
	defer device.Close()
	l := newListener("")
	var running sync.WaitGroup
	running.Go(func() { _ = l.followRecords(t.Context(), device) }) // It ends when the pipe is closed.

	sequence := 0
	for _, code := range []int{79, 119} { // The first is part of the backlog.
		sequence++
		fmt.Fprint(kernel, kmsg(sequence, xid(code)))
		require.Eventually(t, func() bool {
			sequence++
			fmt.Fprint(kernel, kmsg(sequence, "a packet was dropped"))
			l.mu.Lock()
			defer l.mu.Unlock()
			return l.counts[code] == 1
		}, 5*time.Second, 10*time.Millisecond)
	}
	require.NoError(t, errors.Join(device.Close(), kernel.Close()))
	running.Wait()
}
