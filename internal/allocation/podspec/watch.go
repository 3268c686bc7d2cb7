// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package podspec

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
)

// watch keeps the store current until ctx ends.
func (p *Provider) watch(ctx context.Context) {
	defer close(p.stopped)
	// client-go would log each failure, every time. They are reported through Read instead.
	silent := logr.Discard()
	ctx = logr.NewContext(ctx, silent)
	delays := &backoff.ExponentialBackOff{InitialInterval: time.Second, Multiplier: 2, RandomizationFactor: 0.5, MaxInterval: 30 * time.Second}
	for {
		began := time.Now()
		if err := p.watchOnce(ctx, &silent); err != nil {
			p.store.fail(err)
			p.store.settle()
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

func (p *Provider) watchOnce(ctx context.Context, logger *logr.Logger) (err error) {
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
	pods := cache.NewListWatchFromClient(client, "pods", metav1.NamespaceAll, fields.OneTermEqualSelector("spec.nodeName", p.node))
	// The reflector retries some failures by itself, so each call's outcome is recorded here.
	observed := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			list, err := pods.ListWithContext(ctx, options)
			if err != nil {
				p.store.fail(err)
			}
			return list, err
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			w, err := pods.WatchWithContext(ctx, options)
			// A server that cannot stream the first list refuses that as invalid, and is then asked for a plain one.
			if !apierrors.IsInvalid(err) {
				p.store.fail(err)
			}
			return w, err
		},
	}
	return cache.NewReflectorWithOptions(observed, &corev1.Pod{}, p.store, cache.ReflectorOptions{Name: "pods", Logger: logger}).ListAndWatchWithContext(ctx)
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
		return nil, errors.New("the collector is not in a pod and $KUBECONFIG is not set. Set it, or turn kubernetes.watch_pods off")
	}
	return cfg, err
}

// explain adds the remedy, and leaves out the request's URL, which differs each time.
func explain(err error) error {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok {
		if apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) {
			return fmt.Errorf("%w. Let the collector's service account list and watch pods", status)
		}
		return status
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		return request.Err
	}
	return err
}
