// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
)

// configOptions say where the receiver's configuration is.
type configOptions struct {
	configs  []string
	receiver string
}

func (o *configOptions) addTo(flags *flag.FlagSet) {
	flags.Func("config", "the collector's configuration `file`; several are merged, as the collector does", func(uri string) error {
		o.configs = append(o.configs, uri)
		return nil
	})
	flags.StringVar(&o.receiver, "receiver", "", "the receiver's `id`, where the configuration has several")
}

// parse prints the usage and returns flag.ErrHelp if the arguments ask for help.
func parse(flags *flag.FlagSet, arguments []string, usage string, out io.Writer) error {
	flags.SetOutput(io.Discard)
	err := flags.Parse(arguments)
	if errors.Is(err, flag.ErrHelp) {
		fmt.Fprint(out, usage)
		flags.SetOutput(out)
		flags.PrintDefaults()
	}
	if err == nil && flags.NArg() > 0 {
		return fmt.Errorf("%q is not a flag. A command comes first, and a configuration goes after --config", flags.Arg(0))
	}
	return err
}
