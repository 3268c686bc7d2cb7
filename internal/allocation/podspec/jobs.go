// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package podspec

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// maxJobID is the longest name that an object can have.
const maxJobID = 253

// jobLabels name a job above the pod's controller, which may be a Job, a StatefulSet or a ReplicaSet of theirs.
// Those that can start the others come first.
var jobLabels = []struct{ kind, key string }{
	{"jobset", "jobset.sigs.k8s.io/jobset-name"},
	{"inferenceservice", "serving.kserve.io/inferenceservice"},
	{"leaderworkerset", "leaderworkerset.sigs.k8s.io/name"},
	{"raycluster", "ray.io/cluster"},
	{"spark", "spark-app-selector"},
	{volcanoJob, "volcano.sh/job-name"},
	{"workflow", "workflows.argoproj.io/workflow"},
}

const (
	// volcanoJob keeps Volcano's kind Job apart from Kubernetes's own.
	volcanoJob = "volcanojob"

	kubeflowJobLabel = "training.kubeflow.org/job-name"
	batchJobLabel    = "batch.kubernetes.io/job-name"
	// Kueue and KAI group pods that have no controller in common.
	kueueGroupLabel    = "kueue.x-k8s.io/pod-group-name"
	kaiGroupAnnotation = "pod-group-name"
)

// cronRun is the name of a CronJob's Job, which ends in the Unix minute at which it was due.
var cronRun = regexp.MustCompile(`^(.+)-(\d{8})$`)

// controllerOf returns the object that has made a pod, or nothing.
func controllerOf(full *corev1.Pod) workload.Job {
	owner := metav1.GetControllerOfNoCopy(full)
	switch {
	case owner == nil || owner.Kind == "Node": // That is a static pod's.
		return workload.Job{}
	case strings.HasPrefix(owner.APIVersion, "batch.volcano.sh/"):
		return workload.Job{Kind: volcanoJob, ID: owner.Name}
	default:
		return newJob(strings.ToLower(owner.Kind), owner.Name)
	}
}

func newJob(kind, id string) workload.Job {
	if id == "" || len(kind) > maxJobID || len(id) > maxJobID {
		return workload.Job{}
	}
	return workload.Job{Kind: kind, ID: id}
}

// jobOf returns a pod's top owner, as far as the pod itself shows that. It is the same for all pods of a job.
func jobOf(full *corev1.Pod, controller workload.Job) workload.Job {
	if name := full.Labels[kubeflowJobLabel]; name != "" && controller.Kind != "" {
		if controller.Kind == "job" { // Only an MPIJob's launcher belongs to one.
			return newJob("mpijob", name)
		}
		return newJob(controller.Kind, name)
	}
	for _, label := range jobLabels {
		if name := full.Labels[label.key]; name != "" {
			return newJob(label.kind, name)
		}
	}
	kueueGroup := newJob("podgroup", full.Labels[kueueGroupLabel])
	switch controller.Kind {
	case "replicaset":
		return cmp.Or(deploymentOf(full, controller.ID), controller)
	case "job":
		return cmp.Or(cronJobOf(full, controller.ID), controller)
	case "statefulset", "daemonset":
		return controller
	default:
		return cmp.Or(kueueGroup, controller, newJob("job", full.Labels[batchJobLabel]), newJob("podgroup", full.Annotations[kaiGroupAnnotation]))
	}
}

func deploymentOf(full *corev1.Pod, replicaSet string) workload.Job {
	hash := full.Labels["pod-template-hash"]
	name, hasHash := strings.CutSuffix(replicaSet, "-"+hash)
	if hash == "" || !hasHash {
		return workload.Job{}
	}
	return newJob("deployment", name)
}

// cronJobOf is a guess, since only the Job knows its owner.
func cronJobOf(full *corev1.Pod, job string) workload.Job {
	match := cronRun.FindStringSubmatch(job)
	if match == nil {
		return workload.Job{}
	}
	minute, _ := strconv.ParseInt(match[2], 10, 64) // The pattern admits only digits.
	// A run's later pods can be made long after it was due.
	const day = 24 * time.Hour
	if delay := full.CreationTimestamp.Sub(time.Unix(60*minute, 0)); delay < -day || delay > 90*day {
		return workload.Job{}
	}
	return newJob("cronjob", match[1])
}
