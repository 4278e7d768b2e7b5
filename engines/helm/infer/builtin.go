// The kinds that every cluster serves.

package infer

import (
	"maps"
	"slices"
	"strings"

	"homeostat"
)

// builtIn has the kinds of each API version. A star marks one that is cluster-scoped.
var builtIn = map[string]string{
	"v1": `ConfigMap Endpoints Event LimitRange Namespace* Node* PersistentVolume* PersistentVolumeClaim Pod PodTemplate
		ReplicationController ResourceQuota Secret Service ServiceAccount`,
	"admissionregistration.k8s.io/v1": `MutatingWebhookConfiguration* ValidatingAdmissionPolicy*
		ValidatingAdmissionPolicyBinding* ValidatingWebhookConfiguration*`,
	"apiextensions.k8s.io/v1":         "CustomResourceDefinition*",
	"apiregistration.k8s.io/v1":       "APIService*",
	"apps/v1":                         "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet",
	"authentication.k8s.io/v1":        "",
	"authorization.k8s.io/v1":         "",
	"autoscaling/v1":                  "HorizontalPodAutoscaler",
	"autoscaling/v2":                  "HorizontalPodAutoscaler",
	"batch/v1":                        "CronJob Job",
	"certificates.k8s.io/v1":          "CertificateSigningRequest*",
	"coordination.k8s.io/v1":          "Lease",
	"discovery.k8s.io/v1":             "EndpointSlice",
	"events.k8s.io/v1":                "",
	"flowcontrol.apiserver.k8s.io/v1": "FlowSchema* PriorityLevelConfiguration*",
	"networking.k8s.io/v1":            "Ingress IngressClass* NetworkPolicy",
	"node.k8s.io/v1":                  "RuntimeClass*",
	"policy/v1":                       "PodDisruptionBudget",
	"rbac.authorization.k8s.io/v1":    "ClusterRole* ClusterRoleBinding* Role RoleBinding",
	"scheduling.k8s.io/v1":            "PriorityClass*",
	"storage.k8s.io/v1":               "CSIDriver* StorageClass* VolumeAttachment*",
}

var builtInKinds = func() (kinds []homeostat.Kind) {
	for _, apiVersion := range slices.Sorted(maps.Keys(builtIn)) {
		for _, name := range strings.Fields(builtIn[apiVersion]) {
			name, isClusterScoped := strings.CutSuffix(name, "*")
			kinds = append(kinds, homeostat.Kind{APIVersion: apiVersion, Kind: name, ClusterScoped: isClusterScoped})
		}
	}
	return kinds
}()

// BuiltInVersions lists each API version, and each kind as VERSION/KIND, as .Capabilities.APIVersions does.
func BuiltInVersions() []string {
	versions := slices.Sorted(maps.Keys(builtIn))
	for _, kind := range builtInKinds {
		versions = append(versions, kind.APIVersion+"/"+kind.Kind)
	}
	return versions
}

// IsBuiltIn reports whether the kind's group is Kubernetes' own, now or in the past.
func IsBuiltIn(kind homeostat.Kind) bool {
	group := groupOf(kind.APIVersion)
	return !strings.Contains(group, ".") ||
		slices.ContainsFunc(builtInKinds, func(other homeostat.Kind) bool { return groupOf(other.APIVersion) == group })
}

// Scoped returns the kind with its scope, as far as that is known.
func Scoped(apiVersion, kind string) homeostat.Kind {
	scoped := homeostat.Kind{APIVersion: apiVersion, Kind: kind, ClusterScoped: true}
	scoped.ClusterScoped = slices.Contains(builtInKinds, scoped)
	return scoped
}

func groupOf(apiVersion string) string {
	if group, _, found := strings.Cut(apiVersion, "/"); found {
		return group
	}
	return ""
}
