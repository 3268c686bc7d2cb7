// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package sim

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// In the map of a host's files, these prefixes mark content that is not the file's text.
const (
	linkPrefix = "\x00link "
	hamiPrefix = "\x00hami "
)

// UID is the user who runs every process, and UserName that user's name.
const (
	UID      = 1000
	UserName = "researcher"
)

// birth identifies a process. A PID that appears in another cgroup is a new process.
type birth struct {
	pid    int
	cgroup string
}

func (w *Workload) cgroup() string {
	switch {
	case w.Pod != "":
		return fmt.Sprintf("/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod%s.slice/cri-containerd-%s.scope",
			strings.ReplaceAll(w.PodUID(), "-", "_"), w.ContainerID())
	case w.Container != "":
		return "/system.slice/docker-" + w.ContainerID() + ".scope"
	case w.SlurmJob != "":
		return "/system.slice/slurmstepd.scope/job_" + w.SlurmJob + "/step_" + cmp.Or(w.SlurmStep, "0") + "/user/task_0"
	case w.YARN != "":
		return "/hadoop-yarn/" + w.YARN
	case w.Cgroup != "":
		return ""
	default:
		return "/user.slice/user-1000.slice/session-1.scope"
	}
}

// host returns the host's files, by path.
func (n *Node) host() map[string]string {
	s := &n.Scenario
	files := map[string]string{
		"proc/self/ns/pid":               linkPrefix + "pid:[4026531836]",
		"proc/stat":                      fmt.Sprintln("btime", n.Booted().Unix()),
		"proc/sys/kernel/random/boot_id": uuidOf(fmt.Sprint(n.Root, n.boots)) + "\n",
		"etc/passwd":                     fmt.Sprintf("root:x:0:0::/root:/bin/sh\n%s:x:%d:%d::/home:/bin/sh\n", UserName, UID, UID),
	}
	if s.OwnPIDNamespace {
		files["proc/self/ns/pid"] = linkPrefix + "pid:[4026532999]"
	}
	for i := range s.GPUs {
		maps.Copy(files, s.busFiles(i))
	}
	for i := range s.Workloads {
		maps.Copy(files, n.workloadFiles(&s.Workloads[i]))
	}
	return files
}

// busFiles returns what sysfs has about a GPU.
func (s *Scenario) busFiles(position int) map[string]string {
	g := &s.GPUs[position]
	if g.OffBus {
		return nil
	}
	dir := "sys/bus/pci/devices/" + kernelAddress(position) + "/"
	files := map[string]string{dir + "vendor": "0x10de\n", dir + "class": "0x030200\n", dir + "power/runtime_status": "active\n"}
	if g.Suspended {
		files[dir+"power/runtime_status"] = "suspended\n"
	}
	if s.Driver != "none" || g.BoundTo != "" {
		files[dir+"driver"] = linkPrefix + "../../drivers/" + cmp.Or(g.BoundTo, "nvidia")
	}
	return files
}

// workloadFiles returns a workload's logs, its HAMi cache file and the files of its processes.
func (n *Node) workloadFiles(w *Workload) map[string]string {
	files := map[string]string{}
	if w.Pod != "" && !w.Deleted {
		log := fmt.Sprintf("var/log/pods/%s_%s_%s/%s/%d.log", w.Namespace, w.Pod, w.PodUID(), w.Container, w.Restarts)
		link := fmt.Sprintf("var/log/containers/%s_%s_%s-%s.log", w.Pod, w.Namespace, w.Container, w.ContainerID())
		files[log] = ""
		files[link] = linkPrefix + "/" + log
	}
	if w.Slices != nil {
		files[w.CachePath()] = hamiPrefix + string(n.Scenario.hamiCache(w))
	}
	for _, p := range w.Processes {
		if !p.Killed {
			maps.Copy(files, n.processFiles(w, p))
		}
	}
	return files
}

func (n *Node) processFiles(w *Workload, p Process) map[string]string {
	b := birth{pid: p.PID, cgroup: w.cgroup() + w.Cgroup}
	if n.births[b] == 0 {
		n.born++
		n.births[b] = 1000 + n.born
	}
	name := cmp.Or(p.Name, "python3")
	state := "S"
	if p.Defunct {
		state = "Z"
	}
	uid := UID
	if p.Root {
		uid = 0
	}
	dir := fmt.Sprintf("proc/%d/", p.PID)
	return map[string]string{
		dir + "cgroup":  "0::" + b.cgroup + "\n",
		dir + "stat":    fmt.Sprintf("%d (%.15s) %s 1 %s%d%s\n", p.PID, name, state, strings.Repeat("0 ", 17), n.births[b], strings.Repeat(" 0", 30)),
		dir + "status":  fmt.Sprintf("Name:\t%.15s\nUid:\t%[2]d\t%[2]d\t%[2]d\t%[2]d\n", name, uid),
		dir + "environ": strings.Join(append([]string{"HOME=/home"}, w.Environment...), "\x00") + "\x00",
	}
}

// writeHost writes what has changed. A process's stat comes last, since that is what says that it is new.
func (n *Node) writeHost(files map[string]string) error {
	var others, stats []string
	for name, content := range files {
		if old, written := n.hostFiles[name]; written && old == content {
			continue
		}
		if strings.HasSuffix(name, "/stat") {
			stats = append(stats, name)
		} else {
			others = append(others, name)
		}
	}
	for _, name := range slices.Concat(others, stats) {
		if err := writeHostFile(filepath.Join(n.Root, name), files[name]); err != nil {
			return err
		}
	}
	return nil
}

// writeHostFile writes a link, a HAMi cache file or text, as the prefix of the content says.
func writeHostFile(path, content string) error {
	return replace(path, func(temporary string) error {
		if target, ok := strings.CutPrefix(content, linkPrefix); ok {
			return os.Symlink(target, temporary)
		}
		if start, ok := strings.CutPrefix(content, hamiPrefix); ok {
			return writeHAMiCache(temporary, []byte(start))
		}
		return os.WriteFile(temporary, []byte(content), 0o644)
	})
}

// pruneHost removes the files that are gone, and the folders of processes and pods that this leaves empty.
func (n *Node) pruneHost(files map[string]string) error {
	for name := range n.hostFiles {
		if _, stays := files[name]; stays {
			continue
		}
		if err := os.RemoveAll(filepath.Join(n.Root, name)); err != nil {
			return err
		}
		n.removeEmptyFolders(filepath.Dir(name))
	}
	maps.DeleteFunc(n.births, func(b birth, _ int) bool { return files[fmt.Sprintf("proc/%d/stat", b.pid)] == "" })
	n.hostFiles = files
	return nil
}

// removeEmptyFolders removes a folder and then its parents, up to the first that is not empty or that a host keeps.
func (n *Node) removeEmptyFolders(dir string) {
	kept := []string{".", "proc", "var/log/pods", "var/log/containers", hamiDir}
	for !slices.Contains(kept, dir) {
		if err := os.Remove(filepath.Join(n.Root, dir)); err != nil {
			return
		}
		dir = filepath.Dir(dir)
	}
}
