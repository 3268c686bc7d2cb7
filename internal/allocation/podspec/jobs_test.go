// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package podspec

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

func TestPodBelongsToItsTopOwner(t *testing.T) {
	for _, c := range []struct{ owner, labels, want string }{
		{"apps/v1 ReplicaSet web-5d9c7b8f6", "pod-template-hash=5d9c7b8f6", "deployment web"},
		{"apps/v1 ReplicaSet web-5d9c7b8f6", "", "replicaset web-5d9c7b8f6"},
		{"apps/v1 ReplicaSet web", "pod-template-hash=5d9c7b8f6", "replicaset web"},
		{"apps/v1 StatefulSet db", "kueue.x-k8s.io/pod-group-name=db-a1b2c", "statefulset db"},
		{"apps/v1 DaemonSet agent", "", "daemonset agent"},
		{"batch/v1 Job fit", "kueue.x-k8s.io/local-queue-name=q", "job fit"},
		{"", "batch.kubernetes.io/job-name=orphan", "job orphan"},
		{"batch/v1 Job nightly-29000000", "", "cronjob nightly"},
		{"batch/v1 Job weekly-28990000", "", "cronjob weekly"}, // This pod came a week after the run was due.
		{"batch/v1 Job run-20261227", "", "job run-20261227"},
		{"batch/v1 Job llm-workers-0", "jobset.sigs.k8s.io/jobset-name=llm", "jobset llm"},
		{"apps/v1 StatefulSet vllm-0", "leaderworkerset.sigs.k8s.io/name=vllm", "leaderworkerset vllm"},
		{"kubeflow.org/v1 PyTorchJob bert", "training.kubeflow.org/job-name=bert", "pytorchjob bert"},
		{"kubeflow.org/v2beta1 MPIJob hpl", "training.kubeflow.org/job-name=hpl", "mpijob hpl"},
		{"batch/v1 Job hpl-launcher", "training.kubeflow.org/job-name=hpl", "mpijob hpl"},
		{"ray.io/v1 RayCluster tune-x7k2p", "ray.io/cluster=tune-x7k2p", "raycluster tune-x7k2p"},
		{"batch.volcano.sh/v1alpha1 Job vc", "volcano.sh/job-name=vc", "volcanojob vc"},
		{"batch.volcano.sh/v1alpha1 Job vc", "", "volcanojob vc"},
		{"", "kueue.x-k8s.io/pod-group-name=ranks", "podgroup ranks"},
		{"argoproj.io/v1alpha1 Workflow etl", "workflows.argoproj.io/workflow=etl", "workflow etl"},
		{"apps/v1 ReplicaSet m-predictor-abc", "serving.kserve.io/inferenceservice=m,pod-template-hash=abc", "inferenceservice m"},
		{"v1 Pod driver", "spark-app-selector=spark-123", "spark spark-123"},
		{"example.com/v1 Experiment e", "", "experiment e"},
		{"v1 Node gpu-1", "", "pod train"},
		{"", "", "pod train"},
	} {
		p := podLimitedTo(nil)
		p.CreationTimestamp.Time = time.Unix(60*29_000_000+5, 0)
		p.Labels, _ = labels.ConvertSelectorToLabelsMap(c.labels)
		if owner := strings.Fields(c.owner); len(owner) > 0 {
			p.OwnerReferences = []metav1.OwnerReference{{APIVersion: owner[0], Kind: owner[1], Name: owner[2], Controller: new(true)}}
		}
		job := Options{}.identityOf(p).JobOn("node")
		assert.Equal(t, c.want, job.Kind+" "+job.ID, c)
	}
}

func TestKAIGroupsPodsThatHaveNoController(t *testing.T) {
	p := podLimitedTo(nil)
	p.Annotations = map[string]string{"pod-group-name": "pg-ranks"}
	assert.Equal(t, "pg-ranks", Options{}.identityOf(p).Job.ID)
	p.Annotations["pod-group-name"] = strings.Repeat("x", 1000)
	assert.Zero(t, Options{}.identityOf(p).Job)
}
