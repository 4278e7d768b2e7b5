package main

import (
	"encoding/json"
	"testing"

	"homeostat"
	"homeostat/kinds"
)

func web(t *testing.T, spec object) *homeostat.Harness {
	harness := homeostat.NewHarness(t, plugin, object{"metadata": object{"name": "web"}, "spec": spec})
	harness.Settle()
	return harness
}

func containerOf(harness *homeostat.Harness) object {
	return harness.Object(kinds.Deployment, "web").Objects("spec", "template", "spec", "containers")[0]
}

func expect(t *testing.T, value any, want string) {
	t.Helper()
	if got, _ := json.Marshal(value); string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAnImageIsEnoughForOneReplicaOnPort80(t *testing.T) {
	harness := web(t, object{"image": "nginx"})
	expect(t, harness.Object(kinds.Deployment, "web").Get("spec", "replicas"), `1`)
	expect(t, containerOf(harness)["image"], `"nginx"`)
	expect(t, harness.Object(kinds.Service, "web").Get("spec", "ports"), `[{"name":"http","port":80,"targetPort":80}]`)
}

func TestTheContainerGetsItsResourcesAndItsEnvironmentInOrder(t *testing.T) {
	limits := object{"limits": object{"cpu": 2, "memory": "64Mi"}}
	container := containerOf(web(t, object{"image": "a", "env": object{"B": "2", "A": "1"}, "resources": limits}))
	expect(t, container["resources"], `{"limits":{"cpu":2,"memory":"64Mi"}}`)
	expect(t, container["env"], `[{"name":"A","value":"1"},{"name":"B","value":"2"}]`)
}

func TestItIsReadyWhileItsDeploymentHasRolledOutTheLatestSpec(t *testing.T) {
	harness := web(t, object{"image": "nginx:1", "replicas": 3})
	expect(t, harness.Condition("Ready").Status, `"False"`)

	harness.MakeReady(kinds.Deployment, "web")
	harness.Settle()
	expect(t, harness.Condition("Ready").Status, `"True"`)
	expect(t, harness.Parent.Get("status", "readyReplicas"), `3`)

	harness.Parent.Set("nginx:2", "spec", "image")
	harness.Settle()
	expect(t, harness.Condition("Ready").Status, `"False"`)
}
