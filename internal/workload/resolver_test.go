// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package workload_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

type machine struct {
	*testing.T
	*workload.Resolver
	logs *workload.PodLogs
	root string
	now  time.Time
}

func newMachine(t *testing.T) *machine {
	root := t.TempDir()
	return &machine{T: t, root: root, logs: workload.NewPodLogs(root), Resolver: workload.NewResolver(workload.Proc{Root: root}, workload.Options{})}
}

func (h *machine) write(path, content string) {
	path = filepath.Join(h.root, path)
	require.NoError(h, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(h, os.WriteFile(path, []byte(content), 0o644))
}

func (h *machine) process(started int, state, cgroup string) {
	h.write("proc/7/stat", fmt.Sprintf("7 (a) (b) %s %s%d 0\n", state, strings.Repeat("0 ", 18), started))
	h.write("proc/7/cgroup", "0::"+cgroup+"\n")
}

func (h *machine) lookup(after time.Duration) (workload.Process, bool) {
	h.now = h.now.Add(after)
	p, found := h.Lookup(h.now, []int{7}, &workload.Directory{Logs: h.logs.Read()}).ByPID[7]
	return p, found
}

func TestReusedPIDDoesNotInheritItsOwner(t *testing.T) {
	h := newMachine(t)
	h.process(100, "S", "/docker/"+idA)
	p, _ := h.lookup(time.Second)
	assert.Equal(t, idA, p.Workload.ContainerID)
	assert.Equal(t, "a) (b", p.Name)

	h.process(200, "S", "/docker/"+idB)
	p, _ = h.lookup(time.Second)
	assert.Equal(t, idB, p.Workload.ContainerID)
	assert.True(t, p.Reused)
	p, _ = h.lookup(time.Second)
	assert.False(t, p.Reused)
}

func TestExitedProcessKeepsItsOwnerForAWhile(t *testing.T) {
	h := newMachine(t)
	h.process(100, "S", "/docker/"+idA)
	h.lookup(time.Second)
	require.NoError(t, os.RemoveAll(filepath.Join(h.root, "proc/7")))
	p, ok := h.lookup(20 * time.Second)
	require.True(t, ok)
	assert.True(t, p.Gone)
	assert.False(t, p.Defunct)
	assert.Equal(t, idA, p.Workload.ContainerID)

	_, ok = h.lookup(time.Second)
	assert.False(t, ok)
}

func TestDefunctProcessKeepsItsOwnerForAsLongAsItIsThere(t *testing.T) {
	h := newMachine(t)
	h.process(100, "S", "/docker/"+idA)
	h.lookup(time.Second)
	h.process(100, "Z", "/")
	for range 3 {
		p, _ := h.lookup(time.Minute)
		assert.True(t, p.Defunct)
		assert.Equal(t, idA, p.Workload.ContainerID)
	}
}

func TestProcessThatWasNeverSeenAliveGetsAnOwnerOnlyIfItStays(t *testing.T) {
	h := newMachine(t)
	h.process(100, "Z", "/docker/"+idA+" (deleted)")
	_, ok := h.lookup(time.Second)
	assert.False(t, ok)
	p, _ := h.lookup(4 * time.Second)
	assert.True(t, p.Defunct)
	assert.Equal(t, idA, p.Workload.ContainerID)
}

func TestNamesComeFromTheLogFoldersAndOutlastThem(t *testing.T) {
	h := newMachine(t)
	pod := strings.Repeat("p", 200)
	// The pod's segment is hidden, and the log's name is cut to 255 characters.
	h.process(100, "S", "/../cri-containerd-"+idA+".scope")
	h.write("var/log/pods/ml_"+pod+"_"+podUID+"/my-app/0.log", "")
	h.write("var/log/containers/"+(pod + "_ml_my-app-" + idA)[:251]+".log", "")
	want := workload.Identity{
		Kind: workload.Kubernetes, Namespace: "ml", Pod: pod, PodUID: podUID, ContainerName: "my-app", ContainerID: idA, Runtime: "containerd",
	}
	p, _ := h.lookup(time.Second)
	assert.Equal(t, want, p.Workload)

	require.NoError(t, os.RemoveAll(filepath.Join(h.root, "var")))
	p, _ = h.lookup(time.Second)
	assert.Equal(t, want, p.Workload)
}

func TestThisProcessIsFoundInTheRealProc(t *testing.T) {
	proc := workload.Proc{Root: "/"}
	owners := workload.NewResolver(proc, workload.Options{AllUsers: true}).Lookup(time.Now(), []int{os.Getpid()}, &workload.Directory{})
	p, ok := owners.ByPID[os.Getpid()]
	require.True(t, ok)
	assert.Equal(t, "workload.test", p.Name)
	assert.Positive(t, p.Started)
	assert.Equal(t, fmt.Sprint(os.Getuid()), p.OwnerID)
}

func TestHostIsSplitByUserOrByUnit(t *testing.T) {
	for kind, want := range map[workload.Kind]string{"": "host", workload.User: "user/1000", workload.Unit: "unit/ollama.service"} {
		h := newMachine(t)
		h.Resolver = workload.NewResolver(workload.Proc{Root: h.root}, workload.Options{SplitHost: kind})
		h.process(100, "S", "/system.slice/ollama.service")
		h.write("proc/7/status", "Uid:\t1000\n")
		p, _ := h.lookup(time.Second)
		assert.Equal(t, want, p.Workload.Key())
		assert.Equal(t, "/system.slice/ollama.service", p.Unplaced)
	}
}

func TestAbsoluteLinksToThePodsLogsStayUnderTheRoot(t *testing.T) {
	h := newMachine(t)
	h.write("mnt/paas/runtime/container_logs/ml_train_"+podUID+"/main/0.log", "")
	h.write("var/log/messages", "")
	h.write("var/lib/other", "")
	require.NoError(t, os.Symlink("/var/lib/containerd/container_logs", filepath.Join(h.root, "var/log/pods")))
	require.NoError(t, os.Symlink("/mnt/paas/runtime", filepath.Join(h.root, "var/lib/containerd")))
	h.process(100, "S", "/kubepods/pod"+podUID+"/"+idA)
	p, _ := h.lookup(time.Second)
	assert.Equal(t, "train", p.Workload.Pod)
}
