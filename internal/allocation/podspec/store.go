// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package podspec

import (
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// store is the reflector's destination. It keeps only what is used of each pod.
type store struct {
	options Options
	// settled is closed when the first list has come or has failed.
	settled chan struct{}
	settle  func()

	mu sync.Mutex
	// pods is nil until the first list.
	pods map[types.UID]*pod
	err  error
}

func newStore(options Options) *store {
	s := &store{options: options, settled: make(chan struct{})}
	s.settle = sync.OnceFunc(func() { close(s.settled) })
	return s
}

// fail records why the pods may be out of date. nil says that they are not.
func (s *store) fail(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = err
}

func (s *store) Add(object any) error { return s.Update(object) }

func (s *store) Update(object any) error {
	full := object.(*corev1.Pod)
	kept := s.options.read(full)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pods[full.UID] = kept
	return nil
}

func (s *store) Delete(object any) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.pods, object.(*corev1.Pod).UID)
	return nil
}

func (s *store) Replace(objects []any, _ string) error {
	pods := make(map[types.UID]*pod, len(objects))
	for _, object := range objects {
		full := object.(*corev1.Pod)
		pods[full.UID] = s.options.read(full)
	}
	defer s.settle()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pods = pods
	return nil
}

func (*store) Resync() error { return nil }
