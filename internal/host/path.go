// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package host

import (
	"path/filepath"

	securejoin "github.com/cyphar/filepath-securejoin"
)

// Path is a path of the host that is mounted at Root. Its Name is empty for none.
type Path struct{ Root, Name string }

// String is for messages, and touches no file.
func (p Path) String() string { return filepath.Join(p.Root, p.Name) }

// Join returns the path of something within it.
func (p Path) Join(name string) Path { return Path{Root: p.Root, Name: filepath.Join(p.Name, name)} }

// Resolve follows its links as the host would, so that an absolute one stays under Root.
func (p Path) Resolve() string {
	if p.Root == "" || p.Root == "/" {
		return p.Name
	}
	resolved, err := securejoin.SecureJoin(filepath.Clean(p.Root), p.Name)
	if err != nil { // Whoever opens it will get the error too.
		return p.String()
	}
	return resolved
}
