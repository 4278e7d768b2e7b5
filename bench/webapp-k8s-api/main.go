// plugins/webapp-go written with the types of k8s.io/api, to measure what they cost.
package main

import (
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"homeostat"
	"homeostat/kinds"
)

type WebApp struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              Spec   `json:"spec"`
	Status            Status `json:"status,omitzero"`
}

type Spec struct {
	Image     string                      `json:"image" minLength:"1"`
	Replicas  int32                       `json:"replicas" default:"1" minimum:"0"`
	Port      int32                       `json:"port" default:"80" minimum:"1" maximum:"65535"`
	Env       map[string]string           `json:"env" default:"{}"`
	Resources corev1.ResourceRequirements `json:"resources,omitzero"`
}

type Status struct {
	ReadyReplicas int64 `json:"readyReplicas"`
}

var webApp = homeostat.Kind{APIVersion: "examples.homeostat.dev/v1", Kind: "WebApp"}

var plugin = homeostat.Plugin{
	Name: "webapp", Version: "1.0.0", CRDs: []homeostat.CRD{{Kind: webApp, Type: WebApp{}}},
	Controllers: []homeostat.AnyController{homeostat.Controller[WebApp]{
		Name: "webapp", Parent: webApp, Desire: desire, Reconcile: reconcile,
		Owns: []homeostat.Owns{{Kind: kinds.Deployment}, {Kind: kinds.Service}},
	}},
}

func desire(_ *homeostat.Pass, app *WebApp) ([]homeostat.Child, error) {
	spec := app.Spec
	labels := map[string]string{"app.kubernetes.io/name": "webapp", "app.kubernetes.io/instance": app.Name}
	metadata := metav1.ObjectMeta{Labels: labels}
	container := corev1.Container{
		Name: "web", Image: spec.Image, Resources: spec.Resources,
		Ports: []corev1.ContainerPort{{Name: "http", ContainerPort: spec.Port}},
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Env)) {
		container.Env = append(container.Env, corev1.EnvVar{Name: name, Value: spec.Env[name]})
	}
	deployment := appsv1.Deployment{ObjectMeta: metadata, Spec: appsv1.DeploymentSpec{
		Replicas: &spec.Replicas,
		Selector: &metav1.LabelSelector{MatchLabels: labels},
		Template: corev1.PodTemplateSpec{ObjectMeta: metadata, Spec: corev1.PodSpec{Containers: []corev1.Container{container}}},
	}}
	service := corev1.Service{ObjectMeta: metadata, Spec: corev1.ServiceSpec{
		Selector: labels,
		Ports:    []corev1.ServicePort{{Name: "http", Port: spec.Port, TargetPort: intstr.FromInt32(spec.Port)}},
	}}
	return []homeostat.Child{
		{Kind: kinds.Deployment, Name: app.Name, Body: deployment},
		{Kind: kinds.Service, Name: app.Name, Body: service},
	}, nil
}

func reconcile(pass *homeostat.Pass, app *WebApp, diff homeostat.Diff) (homeostat.Plan, error) {
	var status Status
	deployment, err := homeostat.Get[appsv1.Deployment](pass, pass.Ref(kinds.Deployment, app.Name))
	if deployment != nil {
		status.ReadyReplicas = int64(deployment.Status.ReadyReplicas)
	}
	plan := diff.Converge()
	plan.Status, plan.Conditions = status, []homeostat.Condition{diff.Ready()}
	return plan, err
}

func init() { homeostat.Export(plugin) }

func main() {}
