// Command simnode lays out a simulated node in a folder: root/ is for the receiver's root_path, and
// lib/libnvidia-ml.so.1 for its nvml.library_path. It must run inside this module.
package main

import (
	"fmt"
	"os"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
)

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: simnode SCENARIO.yaml FOLDER")
		os.Exit(2)
	}
	scenario, err := sim.LoadScenario(os.Args[1])
	if err == nil {
		_, err = sim.New(os.Args[2], scenario)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "simnode:", err)
		os.Exit(1)
	}
}
