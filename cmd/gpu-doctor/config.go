// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/confmap/provider/envprovider"
	"go.opentelemetry.io/collector/confmap/provider/fileprovider"
	"go.opentelemetry.io/collector/confmap/provider/yamlprovider"

	"github.com/otel-gpu/nvidiagpureceiver/internal/metadata"
	"github.com/otel-gpu/nvidiagpureceiver/internal/node"
	"github.com/otel-gpu/nvidiagpureceiver/receiver"
)

// loadConfig reads the receiver's part of a collector's configuration. Without one, it returns the defaults.
func loadConfig(ctx context.Context, uris []string, id string) (node.Config, error) {
	cfg := receiver.NewDefaultConfig()
	if len(uris) == 0 {
		return cfg.Node, nil
	}
	resolver, err := confmap.NewResolver(confmap.ResolverSettings{
		URIs:              uris,
		DefaultScheme:     "env",
		ProviderFactories: []confmap.ProviderFactory{fileprovider.NewFactory(), envprovider.NewFactory(), yamlprovider.NewFactory()},
	})
	if err != nil {
		return cfg.Node, err
	}
	whole, err := resolver.Resolve(ctx)
	if err != nil {
		return cfg.Node, err
	}
	section, err := receiverSection(whole, id)
	if err != nil {
		return cfg.Node, err
	}
	if err := section.Unmarshal(cfg); err != nil {
		return cfg.Node, err
	}
	err = confmap.Validate(cfg)
	return cfg.Node, err
}

// receiverSection returns the settings of the receiver with an id, or without an id those of the only one.
func receiverSection(whole *confmap.Conf, id string) (*confmap.Conf, error) {
	receivers, err := whole.Sub("receivers")
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, candidate := range slices.Sorted(maps.Keys(receivers.ToStringMap())) {
		kind, _, _ := strings.Cut(candidate, "/")
		if kind == metadata.Type.String() {
			ids = append(ids, candidate)
		}
	}
	switch {
	case len(ids) == 0:
		return nil, fmt.Errorf("the configuration has no %s receiver", metadata.Type)
	case id == "" && len(ids) == 1:
		id = ids[0]
	case !slices.Contains(ids, id):
		return nil, fmt.Errorf("--receiver: %q is not one of %s", id, strings.Join(ids, ", "))
	}
	return receivers.Sub(id)
}
