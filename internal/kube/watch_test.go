// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

func setKubeconfig(t *testing.T, text string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "kubeconfig")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	t.Setenv("KUBECONFIG", path)
}

// watchOn watches the node "gpu-1" on an API server that answers with a handler.
func watchOn(t *testing.T, handler http.HandlerFunc, keep func(*corev1.Pod) string) *PodWatch[string] {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	setKubeconfig(t, fmt.Sprintf(`
current-context: test
contexts: [{name: test, context: {cluster: test}}]
clusters: [{name: test, cluster: {server: %q}}]
`, server.URL))
	w := WatchPods("gpu-1", keep)
	t.Cleanup(w.Close)
	return w
}

type event struct {
	Type   string      `json:"type"`
	Object *corev1.Pod `json:"object"`
}

// apiServer lists the pod "a" and then sends events. Like an older server, it cannot stream the first list.
func apiServer(t *testing.T, events <-chan event) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		assert.Equal(t, "/api/v1/pods", r.URL.Path)
		assert.Equal(t, "spec.nodeName=gpu-1", query.Get("fieldSelector"))
		w.Header().Set("Content-Type", "application/json")
		switch {
		case query.Has("sendInitialEvents"):
			w.WriteHeader(http.StatusUnprocessableEntity)
		case query.Has("watch"):
			stream(r.Context(), w, events)
		default:
			list := corev1.PodList{Items: []corev1.Pod{*newPod("1", "a")}}
			list.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("PodList"))
			assert.NoError(t, json.NewEncoder(w).Encode(list))
		}
	}
}

func stream(ctx context.Context, w http.ResponseWriter, events <-chan event) {
	for {
		w.(http.Flusher).Flush()
		select {
		case e := <-events:
			_ = json.NewEncoder(w).Encode(e)
		case <-ctx.Done():
			return
		}
	}
}

func TestWatchFollowsThePodsOfItsNode(t *testing.T) {
	events := make(chan event, 2)
	w := watchOn(t, apiServer(t, events), nameOf)
	names, err := w.Pods(t.Context())
	require.NoError(t, err)
	require.Equal(t, []string{"a"}, names)

	events <- event{Type: "DELETED", Object: newPod("1", "a")}
	events <- event{Type: "ADDED", Object: newPod("2", "b")}
	assert.EventuallyWithT(t, func(c *assert.CollectT) {
		names, err := w.Pods(t.Context())
		assert.NoError(c, err)
		assert.Equal(c, []string{"b"}, names)
	}, 10*time.Second, time.Millisecond)
}

func TestRefusalNamesThePermissionsToGrant(t *testing.T) {
	refuse := func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }
	_, err := watchOn(t, refuse, nameOf).Pods(t.Context())
	var problem gpu.Problem
	require.ErrorAs(t, err, &problem)
	assert.Equal(t, "Let the collector's service account list and watch pods", problem.Remedy)
}

func TestPanicOverAPodIsAnError(t *testing.T) {
	w := watchOn(t, apiServer(t, nil), func(*corev1.Pod) string { panic("bad pod") })
	_, err := w.Pods(t.Context())
	assert.EqualError(t, err, "internal error, please report it: bad pod")
}

func TestMissingCredentialsAreReportedAtOnceAndLookedForAgain(t *testing.T) {
	t.Setenv("KUBECONFIG", "")
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		w := WatchPods("gpu-1", nameOf)
		defer w.Close()
		_, err := w.Pods(t.Context())
		assert.ErrorContains(t, err, "turn kubernetes.watch_pods and read_claims off")
		assert.Zero(t, time.Since(began))

		setKubeconfig(t, "{")
		time.Sleep(2 * time.Second)
		_, err = w.Pods(t.Context())
		assert.ErrorContains(t, err, "$KUBECONFIG cannot be read")
	})
}

func TestWatchThatHangsDelaysItsUserOnlyBriefly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := &PodWatch[string]{store: newStore(nameOf), cancel: func() {}, stopped: make(chan struct{})}

		began := time.Now()
		_, err := w.Pods(t.Context())
		assert.EqualError(t, err, "it does not answer")
		assert.Equal(t, 3*time.Second, time.Since(began))

		began = time.Now()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err = w.Pods(ctx)
		assert.Error(t, err)
		assert.Equal(t, time.Second, time.Since(began))

		began = time.Now()
		w.Close()
		assert.Equal(t, 300*time.Millisecond, time.Since(began))
	})
}
