package main

import (
	"context"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const nameLabel = "app.kubernetes.io/name"

type reconciler struct {
	client.Client
	operator string
}

func (r *reconciler) Reconcile(ctx context.Context, app *WebApp) (ctrl.Result, error) {
	if !app.DeletionTimestamp.IsZero() {
		return ctrl.Result{}, nil
	}
	ours := labels.Set{nameLabel: r.operator, "app.kubernetes.io/instance": app.Name}
	deployment, service := &appsv1.Deployment{}, &corev1.Service{}
	if err := r.own(ctx, app, deployment, ours, func() { setDeployment(&deployment.Spec, app, ours) }); err != nil {
		return ctrl.Result{}, err
	}
	if err := r.own(ctx, app, service, ours, func() { setService(&service.Spec, app, ours) }); err != nil {
		return ctrl.Result{}, err
	}
	if !setStatus(app, deployment) {
		return ctrl.Result{}, nil
	}
	return ctrl.Result{}, r.Status().Update(ctx, app)
}

// own reads the child from the cache, and writes it only if it is missing or set changes it.
func (r *reconciler) own(ctx context.Context, app *WebApp, child client.Object, ours labels.Set, set func()) error {
	child.SetNamespace(app.Namespace)
	child.SetName(app.Name)
	_, err := ctrl.CreateOrUpdate(ctx, r.Client, child, func() error {
		set()
		child.SetLabels(labels.Merge(child.GetLabels(), ours))
		return ctrl.SetControllerReference(app, child, r.Scheme())
	})
	return err
}

// setDeployment leaves alone the fields that the API server defaults.
func setDeployment(spec *appsv1.DeploymentSpec, app *WebApp, ours labels.Set) {
	spec.Replicas = new(app.Spec.Replicas)
	spec.Selector = &metav1.LabelSelector{MatchLabels: maps.Clone(ours)}
	spec.Template.Labels = labels.Merge(spec.Template.Labels, ours)
	if len(spec.Template.Spec.Containers) == 0 {
		spec.Template.Spec.Containers = make([]corev1.Container, 1)
	}
	web := &spec.Template.Spec.Containers[0]
	web.Name, web.Image, web.Resources, web.Env = "web", app.Spec.Image, app.Spec.Resources, nil
	web.Ports = []corev1.ContainerPort{{Name: "http", ContainerPort: app.Spec.Port, Protocol: corev1.ProtocolTCP}}
	for _, name := range slices.Sorted(maps.Keys(app.Spec.Env)) {
		web.Env = append(web.Env, corev1.EnvVar{Name: name, Value: app.Spec.Env[name]})
	}
}

func setService(spec *corev1.ServiceSpec, app *WebApp, ours labels.Set) {
	port := app.Spec.Port
	spec.Selector = maps.Clone(ours)
	spec.Ports = []corev1.ServicePort{
		{Name: "http", Port: port, TargetPort: intstr.FromInt32(port), Protocol: corev1.ProtocolTCP},
	}
}

// setStatus reports whether it changed anything.
func setStatus(app *WebApp, deployment *appsv1.Deployment) bool {
	status, seen, want := &app.Status, deployment.Status, app.Spec.Replicas
	changed := status.ObservedGeneration != app.Generation || status.ReadyReplicas != seen.ReadyReplicas
	status.ObservedGeneration, status.ReadyReplicas = app.Generation, seen.ReadyReplicas
	set := func(kind string, is metav1.ConditionStatus, reason, message string) {
		changed = meta.SetStatusCondition(&status.Conditions, metav1.Condition{
			Type: kind, Status: is, Reason: reason, Message: message, ObservedGeneration: app.Generation,
		}) || changed
	}
	if seen.ObservedGeneration >= deployment.Generation &&
		seen.Replicas == want && seen.UpdatedReplicas == want && seen.AvailableReplicas == want {
		set("Ready", metav1.ConditionTrue, "Ready", "All children are ready")
	} else {
		set("Ready", metav1.ConditionFalse, "Progressing", "The Deployment has not rolled out its latest spec")
	}
	set("Reconciled", metav1.ConditionTrue, "Reconciled", "the last pass succeeded")
	return changed
}
