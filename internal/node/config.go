package node

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Config says how a node is read. Its keys are those of the receiver.
type Config struct {
	// RootPath is where the host's root is mounted.
	RootPath string `mapstructure:"root_path"`
	// NodeName defaults to $K8S_NODE_NAME, else the host name.
	NodeName string     `mapstructure:"node_name"`
	NVML     NVMLConfig `mapstructure:"nvml"`
	XGPU     XGPUConfig `mapstructure:"xgpu"`
}

// NVMLConfig configures the NVML source. Its paths are not under the root path.
type NVMLConfig struct {
	// LibraryPath is the library or its folder. It defaults to the loader's search, then the usual driver folders.
	LibraryPath string `mapstructure:"library_path"`
	// CallTimeout bounds one GPU's reading.
	CallTimeout time.Duration `mapstructure:"call_timeout"`
}

// XGPUConfig says where virtualizers keep their files.
type XGPUConfig struct {
	HAMiDirs []string `mapstructure:"hami_dirs"`
}

// DefaultConfig returns the defaults.
func DefaultConfig() Config {
	return Config{
		RootPath: "/",
		NVML:     NVMLConfig{CallTimeout: 5 * time.Second},
		XGPU:     XGPUConfig{HAMiDirs: []string{"/usr/local/vgpu/containers", "/usr/local/vgpu/vgpu/containers", "/tmp/vgpu/containers"}},
	}
}

// Check reports every fault at once. It is not called Validate, because the collector would then report each twice.
func (c *Config) Check() error {
	var errs []error
	if !isAbsolute(c.RootPath) {
		errs = append(errs, fmt.Errorf("root_path: %q is not an absolute path, such as / or /hostfs", c.RootPath))
	}
	if c.NVML.CallTimeout < 100*time.Millisecond {
		errs = append(errs, fmt.Errorf("nvml.call_timeout: %q is not a duration of at least 100ms, such as 5s", c.NVML.CallTimeout))
	}
	for _, dir := range c.XGPU.HAMiDirs {
		errs = append(errs, checkHostPath("xgpu.hami_dirs", dir, "/usr/local/vgpu/containers"))
	}
	return errors.Join(errs...)
}

func isAbsolute(path string) bool { return filepath.IsAbs(path) || strings.HasPrefix(path, "/") }

func checkHostPath(key, path, example string) error {
	if isAbsolute(path) {
		return nil
	}
	return fmt.Errorf("%s: %q is not an absolute path on the host, such as %s", key, path, example)
}

const nodeNameVariable = "K8S_NODE_NAME"

func (c *Config) nodeName() string {
	for _, name := range []string{c.NodeName, os.Getenv(nodeNameVariable)} {
		if name != "" {
			return name
		}
	}
	name, _ := os.Hostname() // It fails only on a system without one.
	return name
}
