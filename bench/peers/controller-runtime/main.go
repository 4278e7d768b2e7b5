// The operator of plugins/webapp, written with controller-runtime.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"os"
	"strconv"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

func main() {
	ctrl.SetLogger(logr.FromSlogHandler(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})))
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	operator := cmp.Or(os.Getenv("OPERATOR"), "webapp")
	version := schema.GroupVersion{Group: cmp.Or(os.Getenv("GROUP"), "examples.homeostat.dev"), Version: "v1"}
	workers, err := strconv.Atoi(cmp.Or(os.Getenv("WORKERS"), "16"))
	if err != nil {
		return fmt.Errorf("WORKERS: %w", err)
	}

	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(version, &WebApp{}, &WebAppList{})
	metav1.AddToGroupVersion(scheme, version)
	if err := errors.Join(appsv1.AddToScheme(scheme), corev1.AddToScheme(scheme)); err != nil {
		return err
	}

	// This configuration has no client rate limit, and built-in kinds travel as protobuf.
	ours := cache.ByObject{Label: labels.SelectorFromSet(labels.Set{nameLabel: operator})}
	manager, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{
		Scheme:  scheme,
		Metrics: metrics.Options{BindAddress: "0"},
		Cache: cache.Options{
			DefaultTransform: cache.TransformStripManagedFields(),
			ByObject:         map[client.Object]cache.ByObject{&appsv1.Deployment{}: ours, &corev1.Service{}: ours},
		},
		// A pass on a stale cache would repeat the writes of the pass before it.
		Client: client.Options{Cache: &client.CacheOptions{EnableReadYourWritesConsistency: new(true)}},
	})
	if err != nil {
		return err
	}

	// A child appears because a pass made it, or at the start, when every parent gets a pass anyway.
	notCreated := builder.WithPredicates(predicate.Funcs{CreateFunc: func(event.CreateEvent) bool { return false }})
	err = ctrl.NewControllerManagedBy(manager).
		For(&WebApp{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Owns(&appsv1.Deployment{}, notCreated).
		Owns(&corev1.Service{}, notCreated).
		WithOptions(controller.Options{MaxConcurrentReconciles: workers}).
		Complete(reconcile.AsReconciler(manager.GetClient(), &reconciler{manager.GetClient(), operator}))
	if err != nil {
		return err
	}
	return manager.Start(ctrl.SetupSignalHandler())
}
