// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build linux && cgo

package main

import (
	"bufio"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
)

//go:embed loads.py
var loadsScript string

// loader runs one load at a time, for as long as the context of its start lasts.
type loader interface {
	// run calls started once the load has warmed up, or has failed to.
	run(l load, started func()) loadResult
}

// python is a loader that runs loads.py.
type python struct {
	orders  io.Writer
	replies *bufio.Scanner
}

func startPython(ctx context.Context, program, uuid string) (loader, error) {
	cmd := exec.CommandContext(ctx, program, "-c", loadsScript)
	cmd.Env = append(os.Environ(), "CUDA_VISIBLE_DEVICES="+uuid)
	cmd.Stderr = os.Stderr
	orders, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	unusable := func(err error) error {
		return fmt.Errorf("%s cannot run PyTorch on the GPU (%w). Name one that can with --python", program, err)
	}
	replies, err := cmd.StdoutPipe()
	if err != nil {
		return nil, unusable(err)
	}
	if err := cmd.Start(); err != nil {
		return nil, unusable(err)
	}
	context.AfterFunc(ctx, func() { _ = cmd.Wait() })

	p := &python{orders: orders, replies: bufio.NewScanner(replies)}
	// The first reply says that PyTorch has reached the GPU.
	if err := p.read(&loadResult{}); err != nil {
		return nil, unusable(err)
	}
	return p, nil
}

// read decodes the next reply. It skips what libraries print.
func (p *python) read(into *loadResult) error {
	for p.replies.Scan() {
		if err := json.Unmarshal(p.replies.Bytes(), into); err == nil {
			return nil
		}
	}
	return errors.New("it has ended")
}

// run gets two replies to an order: one when the load has warmed up, and one with its result.
func (p *python) run(l load, started func()) loadResult {
	result := loadResult{load: l}
	err := json.NewEncoder(p.orders).Encode(l)
	if err == nil {
		err = p.read(&result)
	}
	started()
	if err == nil && result.Error == "" {
		err = p.read(&result)
	}
	if err != nil {
		result.Error = err.Error()
	}
	return result
}
