// Whether an object is at work, judged from its status.

package homeostat

import (
	"cmp"
	"fmt"
	"strings"
)

// Readiness tells whether an object is at work.
type Readiness struct {
	// Ready means that it does what its spec asks.
	Ready bool
	// Failed means that it is unlikely to without help.
	Failed bool
	// Why says what is missing or wrong.
	Why string
}

var ready = Readiness{Ready: true}

const behindSpec = "its controller has not seen the latest spec"

func waiting(why string) Readiness {
	return Readiness{Why: why}
}

func failed(why string) Readiness {
	return Readiness{Failed: true, Why: why}
}

func (r Readiness) and(next Readiness) Readiness {
	if r.Ready {
		return next
	}
	return r
}

// ReadinessOf judges an object in API form. It is ready as follows:
//
//   - a Deployment, StatefulSet, DaemonSet or ReplicaSet when its rollout is over and all its Pods are available;
//   - a Pod when it is Ready or has succeeded, and a Job when it is Complete;
//   - a Service when it exists, and has an address if it is a LoadBalancer;
//   - a PersistentVolumeClaim unless it is Lost, since many claims bind only once a Pod uses them;
//   - a CustomResourceDefinition when it is Established, and an APIService when it is Available;
//   - any other when its observedGeneration is current and its Ready condition true, as far as it has them.
func ReadinessOf(object Object) Readiness {
	spec, status := object.Object("spec"), object.Object("status")
	if object.Get("metadata", "deletionTimestamp") != nil {
		return waiting("it is being deleted")
	}
	kind := object.Text("kind")
	if group, _, grouped := strings.Cut(object.Text("apiVersion"), "/"); grouped {
		kind = group + "/" + kind
	}
	isWorkload := strings.HasPrefix(kind, "apps/") && kind != "apps/ControllerRevision" ||
		kind == "ReplicationController"
	generation := max(object.Int("metadata", "generation"), int64(bit(isWorkload)))
	if (isWorkload || status["observedGeneration"] != nil) && status.Int("observedGeneration") < generation {
		return waiting(behindSpec)
	}
	switch {
	case kind == "apps/Deployment":
		return deploymentReadiness(spec, status)
	case kind == "apps/StatefulSet":
		return statefulSetReadiness(spec, status)
	case kind == "apps/DaemonSet":
		return daemonSetReadiness(spec, status)
	case isWorkload:
		return enoughPods(status.Int("availableReplicas"), replicasOf(spec), "available")
	case kind == "batch/Job":
		if failure := conditionOf(status, "Failed"); isTrue(failure) {
			return failed(wordsOf(failure, "it has failed"))
		}
		return needs(status, "Complete")
	case kind == "Pod":
		return podReadiness(status)
	case kind == "Service" && spec.Text("type") == "LoadBalancer" && len(status.Objects("loadBalancer", "ingress")) == 0:
		return waiting("its load balancer has no address")
	case kind == "PersistentVolumeClaim" && status.Text("phase") == "Lost":
		return failed("its volume is lost")
	case kind == "apiextensions.k8s.io/CustomResourceDefinition":
		return needs(status, "Established")
	case kind == "apiregistration.k8s.io/APIService":
		return needs(status, "Available")
	}
	return customReadiness(generation, status)
}

func deploymentReadiness(spec, status Object) Readiness {
	if progress := conditionOf(status, "Progressing"); progress.Text("reason") == "ProgressDeadlineExceeded" {
		return failed(wordsOf(progress, ""))
	}
	// A quota or an admission policy refuses its Pods, which the counts alone would not tell.
	if refusal := conditionOf(status, "ReplicaFailure"); isTrue(refusal) {
		return waiting(wordsOf(refusal, "its Pods cannot be made"))
	}
	return rolledOut(status, replicasOf(spec), replicasOf(spec))
}

func statefulSetReadiness(spec, status Object) Readiness {
	replicas, held := replicasOf(spec), spec.Int("updateStrategy", "rollingUpdate", "partition")
	if spec.Text("updateStrategy", "type") == "OnDelete" {
		held = replicas
	}
	return rolledOut(status, replicas-held, replicas)
}

func rolledOut(status Object, toUpdate, replicas int64) Readiness {
	updated := enoughPods(status.Int("updatedReplicas"), toUpdate, "updated")
	if status.Int("replicas") > replicas {
		return updated.and(waiting("old Pods remain"))
	}
	return updated.and(enoughPods(status.Int("availableReplicas"), replicas, "available"))
}

func daemonSetReadiness(spec, status Object) Readiness {
	nodes := status.Int("desiredNumberScheduled")
	available := enoughPods(status.Int("numberAvailable"), nodes, "available")
	if spec.Text("updateStrategy", "type") == "OnDelete" {
		return available
	}
	return enoughPods(status.Int("updatedNumberScheduled"), nodes, "updated").and(available)
}

func podReadiness(status Object) Readiness {
	switch status.Text("phase") {
	case "Succeeded":
		return ready
	case "Failed":
		return failed(wordsOf(status, "it has failed"))
	}
	return needs(status, "Ready")
}

func customReadiness(generation int64, status Object) Readiness {
	own, stalled := conditionOf(status, "Ready"), conditionOf(status, "Stalled")
	switch {
	case isTrue(stalled):
		return failed(wordsOf(stalled, "it is Stalled"))
	case own == nil:
		return ready
	case own["observedGeneration"] != nil && own.Int("observedGeneration") < generation:
		return waiting(behindSpec)
	}
	return needs(status, "Ready")
}

func replicasOf(spec Object) int64 {
	if spec["replicas"] == nil {
		return 1
	}
	return spec.Int("replicas")
}

func enoughPods(have, want int64, what string) Readiness {
	if have < want {
		return waiting(fmt.Sprintf("%d of %d Pods are %s", have, want, what))
	}
	return ready
}

func needs(status Object, conditionType string) Readiness {
	if condition := conditionOf(status, conditionType); !isTrue(condition) {
		return waiting(wordsOf(condition, "it is not "+conditionType))
	}
	return ready
}

func conditionOf(status Object, conditionType string) Object {
	for _, condition := range status.Objects("conditions") {
		if condition.Text("type") == conditionType {
			return condition
		}
	}
	return nil
}

func isTrue(condition Object) bool {
	return condition.Text("status") == string(True)
}

// wordsOf returns what a condition or a status says for itself.
func wordsOf(of Object, otherwise string) string {
	return cmp.Or(of.Text("message"), of.Text("reason"), otherwise)
}
