// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package kube

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// connect returns a client that knows only the core types, since the full one doubles the collector's size.
func connect() (*rest.RESTClient, error) {
	cfg, err := credentials()
	if err != nil {
		return nil, err
	}
	scheme := runtime.NewScheme()
	if err := corev1.AddToScheme(scheme); err != nil {
		return nil, err
	}
	cfg.APIPath = "/api"
	cfg.GroupVersion = &corev1.SchemeGroupVersion
	cfg.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	cfg.AcceptContentTypes = runtime.ContentTypeProtobuf + "," + runtime.ContentTypeJSON
	cfg.UserAgent = "otel-nvidia-gpu-receiver"
	cfg.WarningHandler = rest.NoWarnings{}
	httpClient, err := rest.HTTPClientFor(cfg)
	if err != nil {
		return nil, err
	}
	return rest.RESTClientForConfigAndClient(cfg, httpClient)
}

// credentials come from $KUBECONFIG if it is set, and otherwise from the collector's pod.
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
			Remedy: "Set it, or turn kubernetes.watch_pods and read_claims off",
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
