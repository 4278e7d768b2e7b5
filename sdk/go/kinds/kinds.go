// Package kinds names the usual built-in kinds. Write any other as a [homeostat.Kind].
package kinds

import "homeostat"

// The kinds of v1.
var (
	ConfigMap             = homeostat.Kind{APIVersion: "v1", Kind: "ConfigMap"}
	Secret                = homeostat.Kind{APIVersion: "v1", Kind: "Secret"}
	Service               = homeostat.Kind{APIVersion: "v1", Kind: "Service"}
	ServiceAccount        = homeostat.Kind{APIVersion: "v1", Kind: "ServiceAccount"}
	Pod                   = homeostat.Kind{APIVersion: "v1", Kind: "Pod"}
	PersistentVolumeClaim = homeostat.Kind{APIVersion: "v1", Kind: "PersistentVolumeClaim"}
	ResourceQuota         = homeostat.Kind{APIVersion: "v1", Kind: "ResourceQuota"}
	LimitRange            = homeostat.Kind{APIVersion: "v1", Kind: "LimitRange"}
	Namespace             = homeostat.Kind{APIVersion: "v1", Kind: "Namespace", ClusterScoped: true}
	Node                  = homeostat.Kind{APIVersion: "v1", Kind: "Node", ClusterScoped: true}
	PersistentVolume      = homeostat.Kind{APIVersion: "v1", Kind: "PersistentVolume", ClusterScoped: true}
)

// The kinds of apps/v1.
var (
	Deployment  = homeostat.Kind{APIVersion: "apps/v1", Kind: "Deployment"}
	StatefulSet = homeostat.Kind{APIVersion: "apps/v1", Kind: "StatefulSet"}
	DaemonSet   = homeostat.Kind{APIVersion: "apps/v1", Kind: "DaemonSet"}
	ReplicaSet  = homeostat.Kind{APIVersion: "apps/v1", Kind: "ReplicaSet"}
)

// The kinds of batch/v1.
var (
	Job     = homeostat.Kind{APIVersion: "batch/v1", Kind: "Job"}
	CronJob = homeostat.Kind{APIVersion: "batch/v1", Kind: "CronJob"}
)

// The kinds of autoscaling/v2.
var (
	HorizontalPodAutoscaler = homeostat.Kind{APIVersion: "autoscaling/v2", Kind: "HorizontalPodAutoscaler"}
)

// The kinds of policy/v1.
var (
	PodDisruptionBudget = homeostat.Kind{APIVersion: "policy/v1", Kind: "PodDisruptionBudget"}
)

// The kinds of networking.k8s.io/v1.
var (
	Ingress       = homeostat.Kind{APIVersion: "networking.k8s.io/v1", Kind: "Ingress"}
	NetworkPolicy = homeostat.Kind{APIVersion: "networking.k8s.io/v1", Kind: "NetworkPolicy"}
	IngressClass  = homeostat.Kind{APIVersion: "networking.k8s.io/v1", Kind: "IngressClass", ClusterScoped: true}
)

// The kinds of discovery.k8s.io/v1.
var (
	EndpointSlice = homeostat.Kind{APIVersion: "discovery.k8s.io/v1", Kind: "EndpointSlice"}
)

// The kinds of storage.k8s.io/v1.
var (
	StorageClass = homeostat.Kind{APIVersion: "storage.k8s.io/v1", Kind: "StorageClass", ClusterScoped: true}
)

// The kinds of rbac.authorization.k8s.io/v1.
var (
	Role               = homeostat.Kind{APIVersion: "rbac.authorization.k8s.io/v1", Kind: "Role"}
	RoleBinding        = homeostat.Kind{APIVersion: "rbac.authorization.k8s.io/v1", Kind: "RoleBinding"}
	ClusterRole        = homeostat.Kind{APIVersion: "rbac.authorization.k8s.io/v1", Kind: "ClusterRole", ClusterScoped: true}
	ClusterRoleBinding = homeostat.Kind{APIVersion: "rbac.authorization.k8s.io/v1", Kind: "ClusterRoleBinding", ClusterScoped: true}
)
