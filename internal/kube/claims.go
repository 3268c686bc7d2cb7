// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package kube

import (
	"context"
	"encoding/json"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// ClaimName is a ResourceClaim's.
type ClaimName struct{ Namespace, Name string }

// ClaimedDevice is what is used of one of a ResourceClaim's allocation results.
type ClaimedDevice struct {
	Driver           string `json:"driver"`
	Device           string `json:"device"`
	AdminAccess      bool   `json:"adminAccess"`
	ShareID          string `json:"shareID"`
	ConsumedCapacity struct {
		Memory resource.Quantity `json:"memory"`
	} `json:"consumedCapacity"`
}

// Memory is the bytes that were set aside for a share of a device.
func (d ClaimedDevice) Memory() gpu.Num {
	bytes := d.ConsumedCapacity.Memory.AsApproximateFloat64()
	return gpu.When(bytes > 0, bytes)
}

// Claims gets single ResourceClaims. Its zero value is ready for use, from one goroutine.
type Claims struct{ client *rest.RESTClient }

// Get returns the devices that a ResourceClaim was given.
func (c *Claims) Get(ctx context.Context, name ClaimName) ([]ClaimedDevice, error) {
	if c.client == nil {
		client, err := connect()
		if err != nil {
			return nil, err
		}
		c.client = client
	}
	request := c.client.Get().AbsPath("/apis/resource.k8s.io/v1").Namespace(name.Namespace).Resource("resourceclaims").Name(name.Name)
	body, err := request.SetHeader("Accept", runtime.ContentTypeJSON).DoRaw(ctx)
	if apierrors.IsForbidden(err) {
		return nil, gpu.Problem{Cause: "the API server forbids it", Remedy: "Let the collector's service account get resourceclaims"}
	}
	if err != nil {
		return nil, explain(err)
	}

	var claim struct {
		Status struct {
			Allocation struct {
				Devices struct{ Results []ClaimedDevice }
			}
		}
	}
	if err := json.Unmarshal(body, &claim); err != nil {
		return nil, fmt.Errorf("the answer is not a ResourceClaim: %w", err)
	}
	return claim.Status.Allocation.Devices.Results, nil
}
