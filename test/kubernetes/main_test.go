// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build kubernetes

package kubernetes

import (
	"fmt"
	"os"
	"testing"
)

var (
	// folder holds the servers' files and logs. It ends with the namespaces, as the servers do.
	folder  = os.Getenv("KUBERNETES_TEST_FOLDER")
	cluster *controlPlane
)

func TestMain(m *testing.M) {
	if folder == "" || os.Getppid() != 1 {
		fmt.Fprintln(os.Stderr, "Run these tests with make test-kubernetes: outside its namespaces, a kubelet would change this machine.")
		os.Exit(1)
	}
	status := 1
	var err error
	cluster, err = startControlPlane()
	if err != nil {
		fmt.Fprintln(os.Stderr, "starting the control plane:", err)
	} else {
		status = m.Run()
	}
	if status != 0 {
		printServerLogs()
	}
	os.Exit(status)
}
