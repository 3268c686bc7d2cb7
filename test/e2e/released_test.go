// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/consumer"
	otelreceiver "go.opentelemetry.io/collector/receiver"
	"go.yaml.in/yaml/v3"

	"github.com/otel-gpu/nvidiagpureceiver"
	"github.com/otel-gpu/nvidiagpureceiver/internal/fixture"
	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/receiver"
)

// These fail to compile if a released function changes.
var (
	_ func() otelreceiver.Factory      = nvidiagpureceiver.NewFactory
	_ func() *nvidiagpureceiver.Config = receiver.NewDefaultConfig
	_ func(*receiver.Config) error     = (*receiver.Config).Validate

	_ func(*receiver.Receivers, otelreceiver.Settings, *receiver.Config, consumer.Metrics) (otelreceiver.Metrics, error) = (*receiver.Receivers).NewMetrics
	_ func(*receiver.Receivers, otelreceiver.Settings, *receiver.Config, consumer.Logs) (otelreceiver.Logs, error)       = (*receiver.Receivers).NewLogs
)

// With -release it adds today's names to the list, and never takes one away.
func TestEveryReleasedNameIsStillThere(t *testing.T) {
	t.Parallel()
	present := slices.Concat(
		fieldsOf("Config", reflect.TypeFor[receiver.Config]()),
		configurationKeys(t), telemetryNames(t), deployedNames(t), doctorFlags(t), doctorKeys(t),
	)
	path := fixture.Path(t, "testdata/released.txt")
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	released := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' })
	if *release {
		released = slices.Compact(slices.Sorted(slices.Values(slices.Concat(released, present))))
		require.NoError(t, os.WriteFile(path, []byte(strings.Join(released, "\n")+"\n"), 0o644))
	}
	require.NotEmpty(t, released)
	gone := slices.DeleteFunc(released, func(name string) bool { return slices.Contains(present, name) })
	assert.Empty(t, gone)
}

// fieldsOf lists the fields that a program can reach. It cannot name an internal type, so only such a type's kind counts.
func fieldsOf(path string, structure reflect.Type) []string {
	var names []string
	for field := range structure.Fields() {
		name := path + "." + field.Name
		internal := strings.Contains(field.Type.PkgPath(), "/internal/")
		switch {
		case !field.IsExported():
		case internal && field.Type.Kind() == reflect.Struct:
			names = append(names, fieldsOf(name, field.Type)...)
		case internal:
			names = append(names, fmt.Sprint("field ", name, " ", field.Type.Kind()))
		default:
			names = append(names, fmt.Sprint("field ", name, " ", field.Type))
		}
	}
	return names
}

func configurationKeys(t *testing.T) []string {
	conf := confmap.New()
	require.NoError(t, conf.Marshal(receiver.NewDefaultConfig()))
	var names []string
	for _, key := range conf.AllKeys() {
		names = append(names, "key "+key)
	}
	return names
}

type declaration struct {
	Unit       string
	Attributes []string
	Enum       []string
}

func telemetryNames(t *testing.T) []string {
	var declared struct {
		Resource        map[string]declaration `yaml:"resource_attributes"`
		Attributes      map[string]declaration
		Events, Metrics map[string]declaration
		Telemetry       struct{ Metrics map[string]declaration }
	}
	data, err := os.ReadFile(fixture.Path(t, "metadata.yaml"))
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal(data, &declared))

	var names []string
	for kind, declarations := range map[string]map[string]declaration{
		"resource": declared.Resource, "attribute": declared.Attributes, "event": declared.Events,
		"metric": declared.Metrics, "telemetry": declared.Telemetry.Metrics,
	} {
		for name, d := range declarations {
			names = append(names, strings.TrimSpace(kind+" "+name+" "+d.Unit))
			for _, part := range slices.Concat(d.Attributes, d.Enum) {
				names = append(names, kind+" "+name+" with "+part)
			}
		}
	}
	return names
}

var ruleName = regexp.MustCompile(`(?m)^\s*(?:- )?(record|alert): (\S+)$`)

func deployedNames(t *testing.T) []string {
	var names []string
	checkout := os.DirFS(fixture.Path(t, "."))
	require.NoError(t, fs.WalkDir(checkout, "deploy", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		names = append(names, "path "+path)
		data, err := fs.ReadFile(checkout, path)
		for _, match := range ruleName.FindAllStringSubmatch(string(data), -1) {
			names = append(names, match[1]+" "+match[2])
		}
		return err
	}))
	return names
}

var flagName = regexp.MustCompile(`(?m)^  -(\S+)`)

func doctorFlags(t *testing.T) []string {
	help, err := exec.CommandContext(t.Context(), fixture.Built(t, "gpu-doctor"), "--help").Output()
	require.NoError(t, err)
	var names []string
	for _, match := range flagName.FindAllStringSubmatch(string(help), -1) {
		names = append(names, "flag --"+match[1])
	}
	return names
}

func doctorKeys(t *testing.T) []string {
	scenario, err := sim.LoadScenario(fixture.Path(t, "testdata/scenarios/every-metric.yaml"))
	require.NoError(t, err)
	status, output := doctor(t.Context(), t, scenario, "--output=json")
	assert.Equal(t, 1, status, "one GPU is degraded")
	var report any
	require.NoError(t, json.Unmarshal([]byte(output), &report))
	return keysOf("json ", report)
}

func keysOf(path string, value any) []string {
	var names []string
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			names = append(names, keysOf(path+"."+key, member)...)
		}
	case []any:
		for _, element := range value {
			names = append(names, keysOf(path+"[]", element)...)
		}
	default:
		names = append(names, fmt.Sprintf("%s %T", path, value))
	}
	return names
}
