// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package receiver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/extension/xextension/storage"
	otelreceiver "go.opentelemetry.io/collector/receiver"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/node"
)

// guardName is that of the guard's store, and of its one key.
const guardName = "guard"

// guard is kept in a store of its own, and is part of the stored format. The file storage can crash the process on
// a damaged file, beyond the reach of recover. The guard keeps that from happening at every start.
type guard struct {
	// Generation counts the stores that were given up, and names the present one.
	Generation int `json:"generation"`
	// Opening is true while that store is being opened.
	Opening bool `json:"opening"`
}

func (g guard) storeName() string {
	if g.Generation == 0 {
		return ""
	}
	return strconv.Itoa(g.Generation)
}

func (g guard) saveTo(ctx context.Context, store storage.Client) error {
	data, err := json.Marshal(g)
	if err != nil {
		return err
	}
	return store.Set(ctx, guardName, data)
}

// storeOpener opens a receiver's own part of a storage extension.
type storeOpener struct {
	id component.ID
	// extension is nil if id names none.
	extension storage.Extension
	settings  otelreceiver.Settings
}

func newStoreOpener(host component.Host, id component.ID, settings otelreceiver.Settings) storeOpener {
	extension, _ := host.GetExtensions()[id].(storage.Extension)
	return storeOpener{id: id, extension: extension, settings: settings}
}

func (o storeOpener) client(ctx context.Context, name string) (storage.Client, error) {
	return o.extension.GetClient(ctx, component.KindReceiver, o.settings.ID, name)
}

func (o storeOpener) open(ctx context.Context) (node.Store, error) {
	if o.extension == nil {
		return nil, gpu.Problem{
			Cause:  fmt.Sprintf("storage: %q is not a storage extension of this collector", o.id),
			Remedy: "Name one that is listed in service.extensions",
		}
	}
	guardStore, err := o.client(ctx, guardName)
	if err != nil {
		return nil, err
	}
	defer guardStore.Close(ctx)
	g, err := o.raiseGuard(ctx, guardStore)
	if err != nil {
		return nil, err
	}

	store, openErr := o.client(ctx, g.storeName())
	g.Opening = false
	err = errors.Join(openErr, g.saveTo(ctx, guardStore))
	if err != nil && openErr == nil {
		_ = store.Close(ctx) // The first error is the cause.
	}
	return store, err
}

// raiseGuard notes that a store is about to be opened. It is a new one if the last attempt never ended.
func (o storeOpener) raiseGuard(ctx context.Context, guardStore storage.Client) (guard, error) {
	var g guard
	data, err := guardStore.Get(ctx, guardName)
	if err == nil && data != nil {
		err = json.Unmarshal(data, &g)
	}
	if err != nil {
		return g, err
	}
	if g.Opening {
		g.Generation++
		o.settings.Logger.Warn("The stored state is set aside, because the last collector ended while it was opening that. " +
			"Earlier faults are known only from the kernel log and the driver.")
	}
	g.Opening = true
	return g, g.saveTo(ctx, guardStore)
}
