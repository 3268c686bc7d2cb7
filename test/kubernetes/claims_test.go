// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build kubernetes

package kubernetes

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/kube"
)

func TestClaimGivesTheSizeOfItsShareToAnAccountThatMayGetIt(t *testing.T) {
	const shareID = "0f8fad5b-d9cb-469f-a165-70867728950e"
	cluster.namespace(t, "claims")
	cluster.apply(t, `
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: half, namespace: claims}
spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.nvidia.com}}]}}
`)
	// The test stands in for the scheduler.
	cluster.kubectl(t, "patch", "resourceclaim", "half", "--namespace=claims", "--subresource=status", "--type=merge", "--patch",
		`{"status": {"allocation": {"devices": {"results": [{"request": "gpu", "driver": "gpu.nvidia.com", "pool": "node", "device": "gpu-1",
		"shareID": "`+shareID+`", "consumedCapacity": {"memory": "40Gi"}}]}}}}`)
	getAs := func(account kubeconfig) ([]kube.ClaimedDevice, error) {
		t.Setenv("KUBECONFIG", string(account))
		return new(kube.Claims).Get(t.Context(), kube.ClaimName{Namespace: "claims", Name: "half"})
	}

	devices, err := getAs(cluster.admin)
	require.NoError(t, err)
	require.Len(t, devices, 1)
	assert.Equal(t, "gpu-1", devices[0].Device)
	assert.Equal(t, shareID, devices[0].ShareID)
	assert.EqualValues(t, 40<<30, devices[0].Memory().V)

	_, err = getAs(shippedAccount(t))
	assert.ErrorContains(t, err, "forbids")
}
