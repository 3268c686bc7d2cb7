// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package kube

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const (
	// firstListTimeout is how long Pods waits for the first list before it reports why there is none.
	firstListTimeout = 3 * time.Second
	// closeTimeout is how long Close waits, since a credential plugin that hangs cannot be interrupted.
	closeTimeout = 300 * time.Millisecond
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
	delays := &backoff.ExponentialBackOff{InitialInterval: time.Second, Multiplier: 2, RandomizationFactor: 0.5, MaxInterval: 30 * time.Second}
	for {
		began := time.Now()
		if err := w.watchOnce(ctx, &silent); err != nil {
			w.store.fail(err)
			w.store.settle()
		}
		if time.Since(began) > time.Minute {
			delays.Reset()
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(delays.NextBackOff()):
		}
	}
}

func (w *PodWatch[T]) watchOnce(ctx context.Context, logger *logr.Logger) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error, please report it: %v", cause)
		}
	}()
	client, closeIdle, err := connect()
	if err != nil {
		return err
	}
	defer closeIdle()
	pods := cache.NewListWatchFromClient(client, "pods", metav1.NamespaceAll, fields.OneTermEqualSelector("spec.nodeName", w.nodeName))
	// The reflector retries some failures by itself, so each call's outcome is recorded here.
	observed := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			list, err := pods.ListWithContext(ctx, options)
			if err != nil {
				w.store.fail(err)
			}
			return list, err
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			events, err := pods.WatchWithContext(ctx, options)
			// A server that cannot stream the first list refuses that as invalid, and is then asked for a plain one.
			if !apierrors.IsInvalid(err) {
				w.store.fail(err)
			}
			return events, err
		},
	}
	return cache.NewReflectorWithOptions(observed, &corev1.Pod{}, w.store, cache.ReflectorOptions{Name: "pods", Logger: logger}).ListAndWatchWithContext(ctx)
}

// connect returns a client that knows only the core types, since the full one doubles the collector's size.
func connect() (client rest.Interface, closeIdle func(), err error) {
	cfg, err := credentials()
	if err != nil {
		return nil, nil, err
	}
	scheme := runtime.NewScheme()
	if err := corev1.AddToScheme(scheme); err != nil {
		return nil, nil, err
	}
	cfg.APIPath, cfg.GroupVersion = "/api", &corev1.SchemeGroupVersion
	cfg.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	cfg.AcceptContentTypes = runtime.ContentTypeProtobuf + "," + runtime.ContentTypeJSON
	cfg.UserAgent, cfg.WarningHandler = "otel-nvidia-gpu-receiver", rest.NoWarnings{}
	transport, err := rest.HTTPClientFor(cfg)
	if err != nil {
		return nil, nil, err
	}
	client, err = rest.RESTClientForConfigAndClient(cfg, transport)
	return client, func() { utilnet.CloseIdleConnectionsFor(transport.Transport) }, err
}

func credentials() (*rest.Config, error) {
	if paths := os.Getenv(clientcmd.RecommendedConfigPathEnvVar); paths != "" {
		rules := &clientcmd.ClientConfigLoadingRules{Precedence: filepath.SplitList(paths)}
		file, err := rules.Load()
		if err != nil {
			return nil, fmt.Errorf("$KUBECONFIG cannot be read: %w", err)
		}
		cfg, err := clientcmd.NewDefaultClientConfig(*file, nil).ClientConfig()
		if err != nil {
			return nil, fmt.Errorf("$KUBECONFIG, %q, names no usable cluster: %w", paths, err)
		}
		return cfg, nil
	}
	cfg, err := rest.InClusterConfig()
	if errors.Is(err, rest.ErrNotInCluster) {
		return nil, gpu.Problem{
			Cause:  "the collector is not in a pod and $KUBECONFIG is not set",
			Remedy: "Set it, or turn kubernetes.watch_pods off",
		}
	}
	return cfg, err
}

// explain adds the remedy, and leaves out the request's URL, which differs each time.
func explain(err error) error {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok {
		if apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) {
			return gpu.Problem{Cause: status.Error(), Remedy: "Let the collector's service account list and watch pods"}
		}
		return status
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		return request.Err
	}
	return err
}
