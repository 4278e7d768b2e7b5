// The usual built-in kinds. Any other is written the same way.

import type * as apps from "kubernetes-types/apps/v1.js";
import type * as autoscaling from "kubernetes-types/autoscaling/v2.js";
import type * as batch from "kubernetes-types/batch/v1.js";
import type * as core from "kubernetes-types/core/v1.js";
import type * as discovery from "kubernetes-types/discovery/v1.js";
import type * as networking from "kubernetes-types/networking/v1.js";
import type * as policy from "kubernetes-types/policy/v1.js";
import type * as rbac from "kubernetes-types/rbac/v1.js";
import type * as scheduling from "kubernetes-types/scheduling/v1.js";
import type * as storage from "kubernetes-types/storage/v1.js";

import type { Kind } from "./kind.js";

export const ConfigMap: Kind<core.ConfigMap> = { apiVersion: "v1", kind: "ConfigMap" };
export const Endpoints: Kind<core.Endpoints> = { apiVersion: "v1", kind: "Endpoints" };
export const LimitRange: Kind<core.LimitRange> = { apiVersion: "v1", kind: "LimitRange" };
export const Namespace: Kind<core.Namespace> = { apiVersion: "v1", kind: "Namespace", namespaced: false };
export const Node: Kind<core.Node> = { apiVersion: "v1", kind: "Node", namespaced: false };
export const PersistentVolume: Kind<core.PersistentVolume> = {
  apiVersion: "v1",
  kind: "PersistentVolume",
  namespaced: false,
};
export const PersistentVolumeClaim: Kind<core.PersistentVolumeClaim> = {
  apiVersion: "v1",
  kind: "PersistentVolumeClaim",
};
export const Pod: Kind<core.Pod> = { apiVersion: "v1", kind: "Pod" };
export const ResourceQuota: Kind<core.ResourceQuota> = { apiVersion: "v1", kind: "ResourceQuota" };
export const Secret: Kind<core.Secret> = { apiVersion: "v1", kind: "Secret" };
export const Service: Kind<core.Service> = { apiVersion: "v1", kind: "Service" };
export const ServiceAccount: Kind<core.ServiceAccount> = { apiVersion: "v1", kind: "ServiceAccount" };

export const DaemonSet: Kind<apps.DaemonSet> = { apiVersion: "apps/v1", kind: "DaemonSet" };
export const Deployment: Kind<apps.Deployment> = { apiVersion: "apps/v1", kind: "Deployment" };
export const ReplicaSet: Kind<apps.ReplicaSet> = { apiVersion: "apps/v1", kind: "ReplicaSet" };
export const StatefulSet: Kind<apps.StatefulSet> = { apiVersion: "apps/v1", kind: "StatefulSet" };

export const HorizontalPodAutoscaler: Kind<autoscaling.HorizontalPodAutoscaler> = {
  apiVersion: "autoscaling/v2",
  kind: "HorizontalPodAutoscaler",
};

export const CronJob: Kind<batch.CronJob> = { apiVersion: "batch/v1", kind: "CronJob" };
export const Job: Kind<batch.Job> = { apiVersion: "batch/v1", kind: "Job" };

export const EndpointSlice: Kind<discovery.EndpointSlice> = {
  apiVersion: "discovery.k8s.io/v1",
  kind: "EndpointSlice",
};

export const Ingress: Kind<networking.Ingress> = { apiVersion: "networking.k8s.io/v1", kind: "Ingress" };
export const IngressClass: Kind<networking.IngressClass> = {
  apiVersion: "networking.k8s.io/v1",
  kind: "IngressClass",
  namespaced: false,
};
export const NetworkPolicy: Kind<networking.NetworkPolicy> = {
  apiVersion: "networking.k8s.io/v1",
  kind: "NetworkPolicy",
};

export const PodDisruptionBudget: Kind<policy.PodDisruptionBudget> = {
  apiVersion: "policy/v1",
  kind: "PodDisruptionBudget",
};

export const ClusterRole: Kind<rbac.ClusterRole> = {
  apiVersion: "rbac.authorization.k8s.io/v1",
  kind: "ClusterRole",
  namespaced: false,
};
export const ClusterRoleBinding: Kind<rbac.ClusterRoleBinding> = {
  apiVersion: "rbac.authorization.k8s.io/v1",
  kind: "ClusterRoleBinding",
  namespaced: false,
};
export const Role: Kind<rbac.Role> = { apiVersion: "rbac.authorization.k8s.io/v1", kind: "Role" };
export const RoleBinding: Kind<rbac.RoleBinding> = {
  apiVersion: "rbac.authorization.k8s.io/v1",
  kind: "RoleBinding",
};

export const PriorityClass: Kind<scheduling.PriorityClass> = {
  apiVersion: "scheduling.k8s.io/v1",
  kind: "PriorityClass",
  namespaced: false,
};

export const StorageClass: Kind<storage.StorageClass> = {
  apiVersion: "storage.k8s.io/v1",
  kind: "StorageClass",
  namespaced: false,
};
