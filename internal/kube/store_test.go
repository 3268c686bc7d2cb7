// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package kube

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

func newPod(uid types.UID, name string) *corev1.Pod {
	return &corev1.Pod{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{UID: uid, Name: name, ResourceVersion: "1"},
	}
}

func nameOf(pod *corev1.Pod) string { return pod.Name }

func listed(t *testing.T, s *store[string]) []string {
	t.Helper()
	names, err := s.list()
	require.NoError(t, err)
	return names
}

func TestStoreKeepsTheLatestOfEachPodInTheOrderOfUIDs(t *testing.T) {
	s := newStore(nameOf)
	require.NoError(t, s.Replace([]any{newPod("3", "old"), newPod("2", "deleted")}, ""))
	require.NoError(t, s.Add(newPod("1", "added")))
	require.NoError(t, s.Update(newPod("3", "updated")))
	require.NoError(t, s.Delete(newPod("2", "deleted")))
	assert.Equal(t, []string{"added", "updated"}, listed(t, s))

	require.NoError(t, s.Replace(nil, ""))
	assert.Empty(t, listed(t, s))
}

func TestErrorHidesThePodsUntilItIsCleared(t *testing.T) {
	s := newStore(nameOf)
	require.NoError(t, s.Replace([]any{newPod("1", "a")}, ""))

	s.setError(&url.Error{Op: "Get", URL: "/api/v1/pods?timeoutSeconds=417", Err: assert.AnError})
	names, err := s.list()
	assert.Empty(t, names)
	assert.Equal(t, assert.AnError, err, "the URL differs each time, and is left out")

	s.setError(nil)
	assert.Equal(t, []string{"a"}, listed(t, s))
}
