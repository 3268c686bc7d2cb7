// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package kube

import (
	"context"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
)

const (
	// firstListTimeout is how long Pods waits for the first list before it reports why there is none.
	firstListTimeout = 3 * time.Second
	// closeTimeout is how long Close waits, since a credential plugin that hangs cannot be interrupted.
	closeTimeout = 300 * time.Millisecond
	// stableAfter is how long a watch must have lasted for the next to begin after the shortest delay.
	stableAfter = time.Minute
)

// PodWatch follows the pods of one node, and keeps a T for each. It may be used from any goroutine.
type PodWatch[T any] struct {
	nodeName string
	store    *store[T]
	cancel   context.CancelFunc
	stopped  chan struct{}
}

// WatchPods begins to watch, with $KUBECONFIG if it is set and otherwise as the collector's pod. It returns at once.
// keep is called for each version of each pod, and returns what is to be kept of it.
func WatchPods[T any](nodeName string, keep func(*corev1.Pod) T) *PodWatch[T] {
	ctx, cancel := context.WithCancel(context.Background())
	w := &PodWatch[T]{nodeName: nodeName, store: newStore(keep), cancel: cancel, stopped: make(chan struct{})}
	go w.watch(ctx)
	return w
}

// Pods returns what is kept of the node's pods, in the order of their UIDs. It waits a moment for the first list.
// While the pods may be out of date it returns an error, which is a gpu.Problem if it has a remedy.
func (w *PodWatch[T]) Pods(ctx context.Context) ([]T, error) {
	select {
	case <-w.store.settled:
	case <-time.After(firstListTimeout):
	case <-ctx.Done():
	}
	return w.store.list()
}

// Close ends the watch.
func (w *PodWatch[T]) Close() {
	w.cancel()
	select {
	case <-w.stopped:
	case <-time.After(closeTimeout):
	}
}

// watch keeps the store current until ctx ends.
func (w *PodWatch[T]) watch(ctx context.Context) {
	defer close(w.stopped)
	// client-go would log each failure, every time. They are reported through Pods instead.
	silent := logr.Discard()
	ctx = logr.NewContext(ctx, silent)
	delays := &backoff.ExponentialBackOff{
		InitialInterval:     time.Second,
		Multiplier:          2,
		RandomizationFactor: 0.5,
		MaxInterval:         30 * time.Second,
	}
	for {
		began := time.Now()
		if err := w.watchOnce(ctx, &silent); err != nil {
			w.store.setError(err)
			w.store.settle()
		}
		if time.Since(began) > stableAfter {
			delays.Reset()
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(delays.NextBackOff()):
		}
	}
}

// watchOnce lists the pods, and follows their changes until the connection fails or ctx ends.
func (w *PodWatch[T]) watchOnce(ctx context.Context, logger *logr.Logger) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error, please report it: %v", cause)
		}
	}()
	client, err := connect()
	if err != nil {
		return err
	}
	defer utilnet.CloseIdleConnectionsFor(client.Client.Transport)

	onThisNode := fields.OneTermEqualSelector("spec.nodeName", w.nodeName)
	pods := cache.NewListWatchFromClient(client, "pods", metav1.NamespaceAll, onThisNode)
	options := cache.ReflectorOptions{Name: "pods", Logger: logger}
	reflector := cache.NewReflectorWithOptions(w.recordingErrors(pods), &corev1.Pod{}, w.store, options)
	return reflector.ListAndWatchWithContext(ctx)
}

// recordingErrors puts each request's outcome in the store, since the reflector retries some failures in silence.
func (w *PodWatch[T]) recordingErrors(pods *cache.ListWatch) *cache.ListWatch {
	return &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			list, err := pods.ListWithContext(ctx, options)
			if err != nil {
				w.store.setError(err)
			}
			return list, err
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			events, err := pods.WatchWithContext(ctx, options)
			// A server that cannot stream the first list refuses that as invalid, and is then asked for a plain one.
			if !apierrors.IsInvalid(err) {
				w.store.setError(err)
			}
			return events, err
		},
	}
}
