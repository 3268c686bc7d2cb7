// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package harness

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
)

// APIServer stands in for the API server's list and watch of pods.
type APIServer struct {
	// Environment points a collector at it.
	Environment []string

	run *Run
	mu  sync.Mutex
	// events holds every change. An event's position gives its resource version.
	events []podEvent
	down   bool
}

type podEvent struct {
	Type   string     `json:"type"`
	Object corev1.Pod `json:"object"`
}

// APIServer starts one, which runs until the test ends.
func (r *Run) APIServer() *APIServer {
	a := &APIServer{run: r}
	server := httptest.NewServer(http.HandlerFunc(a.serve))
	r.t.Cleanup(func() {
		a.SetDown(true)
		server.Close()
	})
	path := filepath.Join(filepath.Dir(r.Root), "kubeconfig")
	config := fmt.Sprintf("{clusters: [{name: c, cluster: {server: %q}}], contexts: [{name: c, context: {cluster: c}}], current-context: c}", server.URL)
	require.NoError(r.t, os.WriteFile(path, []byte(config), 0o600))
	a.Environment = []string{"KUBECONFIG=" + path}
	return a
}

// Put adds or replaces a workload's pod. more is JSON that is merged into it.
func (a *APIServer) Put(w sim.Workload, more string) {
	status := corev1.ContainerStatus{Name: w.Container, ContainerID: "containerd://" + w.ContainerID()}
	pod := corev1.Pod{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{Namespace: w.Namespace, Name: w.Pod, UID: types.UID(w.PodUID())},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: w.Container}}},
		Status:     corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{status}},
	}
	require.NoError(a.run.t, json.Unmarshal([]byte(more), &pod))
	a.mu.Lock()
	defer a.mu.Unlock()
	pod.ResourceVersion = strconv.Itoa(len(a.events) + 1)
	a.events = append(a.events, podEvent{Type: "MODIFIED", Object: pod})
}

// SetDown ends every watch and refuses every request, or stops doing so.
func (a *APIServer) SetDown(down bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.down = down
}

func (a *APIServer) state() (events []podEvent, down bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.events, a.down
}

func (a *APIServer) serve(w http.ResponseWriter, request *http.Request) {
	query := request.URL.Query()
	assert.Equal(a.run.t, "/api/v1/pods spec.nodeName="+a.run.Scenario.Name, request.URL.Path+" "+query.Get("fieldSelector"))
	w.Header().Set("Content-Type", "application/json")
	events, down := a.state()
	switch {
	case down:
		w.WriteHeader(http.StatusServiceUnavailable)
	case query.Has("sendInitialEvents"): // As a server without streamed lists does.
		w.WriteHeader(http.StatusUnprocessableEntity)
	case query.Has("watch"):
		sent, _ := strconv.Atoi(query.Get("resourceVersion"))
		a.watch(request.Context(), w, sent)
	default:
		_ = json.NewEncoder(w).Encode(podList(events)) // The client may have gone.
	}
}

// watch streams the events that follow those already sent, until the client goes or the server is down.
func (a *APIServer) watch(ctx context.Context, w http.ResponseWriter, sent int) {
	encoder := json.NewEncoder(w)
	for ctx.Err() == nil {
		events, down := a.state()
		if down {
			return
		}
		for ; sent < len(events); sent++ {
			_ = encoder.Encode(events[sent]) // The client may have gone.
		}
		w.(http.Flusher).Flush()
		time.Sleep(20 * time.Millisecond)
	}
}

// podList holds the latest version of each pod.
func podList(events []podEvent) corev1.PodList {
	list := corev1.PodList{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "PodList"},
		ListMeta: metav1.ListMeta{ResourceVersion: strconv.Itoa(len(events))},
	}
	for _, e := range events {
		list.Items = slices.DeleteFunc(list.Items, func(p corev1.Pod) bool { return p.UID == e.Object.UID })
		list.Items = append(list.Items, e.Object)
	}
	return list
}
