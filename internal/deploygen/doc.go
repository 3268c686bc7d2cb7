// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Command deploygen writes the Grafana dashboards and the dcgm-exporter rules into the folder that it is given.
package main
