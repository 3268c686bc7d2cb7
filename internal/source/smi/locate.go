// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package smi

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const programName = "nvidia-smi"

var usualFolders = []string{"/usr/bin", "/bin", "/usr/local/nvidia/bin"}

// Locate finds the program. configured is it or its folder; empty means $PATH, then the usual folders.
// If it is in none of those, the error is a gpu.Problem.
func Locate(configured string) (string, error) {
	if configured == "" {
		return searchUsualPlaces()
	}
	path, err := programAt(configured)
	if err != nil {
		return "", fmt.Errorf("nvidia_smi.path: %q is not the program or its folder (%w)", configured, err)
	}
	return path, nil
}

func programAt(fileOrFolder string) (string, error) {
	path, err := filepath.Abs(fileOrFolder)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, programName)
	}
	return exec.LookPath(path)
}

func searchUsualPlaces() (string, error) {
	candidates := []string{programName}
	for _, folder := range usualFolders {
		candidates = append(candidates, filepath.Join(folder, programName))
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", gpu.Problem{
		Cause:  "nvidia-smi is not in $PATH or in " + strings.Join(usualFolders, ", "),
		Remedy: "Install the NVIDIA driver, or set nvidia_smi.path",
	}
}
