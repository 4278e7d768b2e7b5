// A Deployment and a Service for each WebApp.
package main

import (
	"maps"
	"slices"

	"homeostat"
	"homeostat/kinds"
)

type object = homeostat.Object

var plugin = homeostat.Plugin{
	Name: "webapp", Version: "1.0.0", CRDs: []homeostat.CRD{crd},
	Controllers: []homeostat.AnyController{homeostat.Controller[WebApp]{
		Name: "webapp", Parent: crd.Kind, Desire: desire, Reconcile: reconcile, IgnoreStatus: true,
		Owns: []homeostat.Owns{{Kind: kinds.Deployment}, {Kind: kinds.Service}},
	}},
}

func desire(_ *homeostat.Pass, app *WebApp) ([]homeostat.Child, error) {
	spec, env := app.Spec, []object{}
	// A map's order changes from pass to pass, and the Deployment must not.
	for _, name := range slices.Sorted(maps.Keys(spec.Env)) {
		env = append(env, object{"name": name, "value": spec.Env[name]})
	}
	labels := object{"app.kubernetes.io/name": "webapp", "app.kubernetes.io/instance": app.Name}
	metadata := object{"labels": labels}
	container := object{
		"name": "web", "image": spec.Image, "env": env, "resources": spec.Resources,
		"ports": []object{{"name": "http", "containerPort": spec.Port}},
	}
	deployment := object{
		"replicas": spec.Replicas,
		"selector": object{"matchLabels": labels},
		"template": object{"metadata": metadata, "spec": object{"containers": []object{container}}},
	}
	service := object{"selector": labels, "ports": []object{{"name": "http", "port": spec.Port, "targetPort": spec.Port}}}
	return []homeostat.Child{
		{Kind: kinds.Deployment, Name: app.Name, Body: object{"metadata": metadata, "spec": deployment}},
		{Kind: kinds.Service, Name: app.Name, Body: object{"metadata": metadata, "spec": service}},
	}, nil
}

func reconcile(_ *homeostat.Pass, app *WebApp, diff homeostat.Diff) (homeostat.Plan, error) {
	deployment, err := diff.Child(kinds.Deployment, app.Name).Live()
	plan := diff.Converge()
	plan.Status = Status{ReadyReplicas: deployment.Int("status", "readyReplicas")}
	plan.Conditions = append(plan.Conditions, diff.Ready())
	return plan, err
}

func init() { homeostat.Export(plugin) }

func main() {}
