package main

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// WebApp is the resource whose CRD plugins/webapp defines. The CRD supplies the defaults.
type WebApp struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              WebAppSpec   `json:"spec"`
	Status            WebAppStatus `json:"status,omitzero"`
}

type WebAppSpec struct {
	Image     string                      `json:"image"`
	Replicas  int32                       `json:"replicas"`
	Port      int32                       `json:"port"`
	Env       map[string]string           `json:"env,omitempty"`
	Resources corev1.ResourceRequirements `json:"resources,omitzero"`
}

type WebAppStatus struct {
	ObservedGeneration int64              `json:"observedGeneration"`
	ReadyReplicas      int32              `json:"readyReplicas"`
	Conditions         []metav1.Condition `json:"conditions,omitempty"`
}

type WebAppList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []WebApp `json:"items"`
}

func (in *WebApp) DeepCopyObject() runtime.Object {
	out := *in
	in.ObjectMeta.DeepCopyInto(&out.ObjectMeta)
	in.Spec.Resources.DeepCopyInto(&out.Spec.Resources)
	out.Spec.Env = maps.Clone(in.Spec.Env)
	out.Status.Conditions = slices.Clone(in.Status.Conditions)
	return &out
}

func (in *WebAppList) DeepCopyObject() runtime.Object {
	out := *in
	in.ListMeta.DeepCopyInto(&out.ListMeta)
	out.Items = make([]WebApp, len(in.Items))
	for i := range in.Items {
		out.Items[i] = *in.Items[i].DeepCopyObject().(*WebApp)
	}
	return &out
}
