// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package kube

import (
	"errors"
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// store is the reflector's destination. It keeps only what is used of each pod.
type store[T any] struct {
	keep func(*corev1.Pod) T
	// settled is closed when the first list has come or has failed.
	settled chan struct{}
	settle  func()

	mu sync.Mutex
	// pods is nil until the first list.
	pods map[types.UID]T
	// err says why pods may be out of date.
	err error
}

func newStore[T any](keep func(*corev1.Pod) T) *store[T] {
	s := &store[T]{keep: keep, settled: make(chan struct{})}
	s.settle = sync.OnceFunc(func() { close(s.settled) })
	return s
}

// setError records why the pods may be out of date. nil says that they are not.
func (s *store[T]) setError(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = err
}

// list returns what is kept of the pods, in the order of their UIDs.
func (s *store[T]) list() ([]T, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err != nil {
		return nil, explain(s.err)
	}
	if s.pods == nil {
		return nil, errors.New("it does not answer")
	}
	pods := make([]T, 0, len(s.pods))
	for _, uid := range slices.Sorted(maps.Keys(s.pods)) {
		pods = append(pods, s.pods[uid])
	}
	return pods, nil
}

// Add and the methods below implement cache.ReflectorStore.
func (s *store[T]) Add(object any) error { return s.Update(object) }

func (s *store[T]) Update(object any) error {
	full := object.(*corev1.Pod)
	kept := s.keep(full)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pods[full.UID] = kept
	return nil
}

func (s *store[T]) Delete(object any) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.pods, object.(*corev1.Pod).UID)
	return nil
}

func (s *store[T]) Replace(objects []any, _ string) error {
	pods := make(map[types.UID]T, len(objects))
	for _, object := range objects {
		full := object.(*corev1.Pod)
		pods[full.UID] = s.keep(full)
	}
	defer s.settle()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pods = pods
	return nil
}

func (*store[T]) Resync() error { return nil }
