// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package sim

import (
	"bytes"
	"context"
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

//go:embed libnvml libreplay
var sources embed.FS

// standIn returns the object file of the stand-in, which a process compiles only once.
var standIn = sync.OnceValues(func() ([]byte, error) { return compile("libnvml") })

// compile compiles a folder of C against the header that go-nvml ships. It must run inside this module.
func compile(folder string, moreFlags ...string) ([]byte, error) {
	module, err := run("", "go", "list", "-m", "-f", "{{.Dir}}", "github.com/NVIDIA/go-nvml")
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", folder)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, sources); err != nil {
		return nil, err
	}
	files, err := filepath.Glob(filepath.Join(dir, folder, "*.c"))
	if err != nil {
		return nil, err
	}
	flags := []string{
		"-O1", "-fPIC", "-Wall", "-Werror", "-Wno-deprecated-declarations", "-I", filepath.Join(module, "pkg/nvml"), "-r", "-nostdlib", "-o", "all.o",
	}
	if _, err := run(dir, "gcc", slices.Concat(flags, moreFlags, files)...); err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(dir, "all.o"))
}

func run(dir, program string, arguments ...string) (string, error) {
	cmd := exec.CommandContext(context.Background(), program, arguments...)
	var stderr bytes.Buffer
	cmd.Dir = dir
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", program, err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}

// InstallLibrary links the stand-in with the scenario's symbols, and puts it in place as a package manager would.
func (n *Node) InstallLibrary() error {
	object, err := standIn()
	if err != nil {
		return err
	}
	return n.link(object)
}

// link makes the node's library from an object file. A version script decides which symbols it exports.
func (n *Node) link(object []byte) error {
	exports := n.Scenario.Exports
	if exports == nil {
		exports = []string{"nvml*"}
	}
	hidden := append([]string{"*"}, n.Scenario.Hidden...)
	script := fmt.Sprintf("{ global: %s; local: %s; };", strings.Join(exports, ";"), strings.Join(hidden, ";"))
	dir := filepath.Dir(n.Library)
	if err := writeFile(filepath.Join(dir, "all.o"), object); err != nil {
		return err
	}
	if err := writeFile(filepath.Join(dir, "symbols"), []byte(script)); err != nil {
		return err
	}
	if _, err := run(dir, "gcc", "-shared", "-Wl,--version-script=symbols,-soname,libnvidia-ml.so.1", "-o", "new.so", "all.o", "-lm", "-ldl", "-lpthread"); err != nil {
		return err
	}
	return os.Rename(filepath.Join(dir, "new.so"), n.Library)
}
