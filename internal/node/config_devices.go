// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package node

import (
	"errors"
	"fmt"
	"slices"

	"go.opentelemetry.io/collector/confmap"

	"github.com/otel-gpu/nvidiagpureceiver/internal/inventory"
)

// DevicesConfig says which GPUs are read: those that are included, or all, less those that are excluded.
// Each entry is a UUID, an index, index:minor or a PCI bus id, or several of those with commas between them.
type DevicesConfig struct {
	Include []string `mapstructure:"include"`
	Exclude []string `mapstructure:"exclude"`
}

// Unmarshal takes a list or a single value for each key. YAML reads an index as a number, which is turned into text.
func (c *DevicesConfig) Unmarshal(conf *confmap.Conf) error {
	raw := conf.ToStringMap()
	for key, value := range raw {
		list, isList := value.([]any)
		if !isList {
			list = []any{value}
		}
		entries := []string{}
		for _, entry := range list {
			if entry != nil {
				entries = append(entries, fmt.Sprint(entry))
			}
		}
		raw[key] = entries
	}
	type plain DevicesConfig
	return confmap.NewFromStringMap(raw).Unmarshal((*plain)(c))
}

// SameGPUs reports whether two configurations of one node are written to read the same GPUs.
func (c *Config) SameGPUs(other *Config) bool {
	sameSelection := slices.Equal(c.Devices.Include, other.Devices.Include) && slices.Equal(c.Devices.Exclude, other.Devices.Exclude)
	return sameSelection && c.SMI.File == other.SMI.File
}

func (c *DevicesConfig) selection() (inventory.Selection, error) {
	include, includeErr := inventory.ParseSelectors("devices.include", c.Include)
	exclude, excludeErr := inventory.ParseSelectors("devices.exclude", c.Exclude)
	return inventory.Selection{Include: include, Exclude: exclude}, errors.Join(includeErr, excludeErr)
}
