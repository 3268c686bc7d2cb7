// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build unix

package host_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/host"
)

func TestOnlyARegularFileIsOpened(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "file", "text")
	require.NoError(t, os.Symlink("file", filepath.Join(dir, "link")))
	require.NoError(t, syscall.Mkfifo(filepath.Join(dir, "fifo"), 0o600))
	for _, name := range []string{"link", "fifo", "."} {
		_, err := host.ReadFile(filepath.Join(dir, name), 100)
		assert.ErrorIs(t, err, host.ErrNotRegular, name)
	}
}

func TestFilesAndFoldersPastTheirLimitAreRefused(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "a", "text")
	write(t, dir, "b", "")

	data, err := host.ReadFile(filepath.Join(dir, "a"), 4)
	require.NoError(t, err)
	assert.Equal(t, "text", string(data))
	_, err = host.ReadFile(filepath.Join(dir, "a"), 3)
	assert.ErrorContains(t, err, "larger than the limit of 3 bytes")

	entries, err := host.ReadDir(dir, 2)
	require.NoError(t, err)
	assert.Len(t, entries, 2)
	_, err = host.ReadDir(dir, 1)
	assert.ErrorContains(t, err, "more than the limit of 1 entries")
}
