// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package node runs the receiver's three stages for one GPU node.
//
// The poller and the gatherer do all the I/O, each input with its own deadline. What they bring is handed to package
// decide, under a lock that is held for nothing else. Collect and NextEvents give the results to whoever presents them.
package node
