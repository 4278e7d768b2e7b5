// The WebApp resource. Its CRD comes from these types and their tags.

package main

import "homeostat"

type WebApp = homeostat.Custom[Spec, Status]

type Spec struct {
	Image     string            `json:"image" minLength:"1" description:"The container image to run."`
	Replicas  int32             `json:"replicas" default:"1" minimum:"0" description:"How many Pods to run."`
	Port      uint16            `json:"port" default:"80" minimum:"1" description:"The port that the container listens on, and the Service's port."`
	Env       map[string]string `json:"env" default:"{}" description:"The container's environment variables."`
	Resources *Resources        `json:"resources,omitempty" schema:"{\"nullable\":true}" description:"The container's requests and limits."`
}

// Resources has the form of corev1.ResourceRequirements, without the weight of k8s.io/api.
type Resources struct {
	Claims   []Claim             `json:"claims,omitempty"`
	Limits   map[string]Quantity `json:"limits,omitempty"`
	Requests map[string]Quantity `json:"requests,omitempty"`
}

type Claim struct {
	Name    string `json:"name"`
	Request string `json:"request,omitempty"`
}

type Quantity = homeostat.IntOrString

type Status struct {
	ReadyReplicas int64 `json:"readyReplicas" description:"How many Pods are ready."`
}

var crd = homeostat.CRD{
	Kind:        homeostat.Kind{APIVersion: "examples.homeostat.dev/v1", Kind: "WebApp"},
	Type:        WebApp{},
	Description: "A web application: one container, run by a Deployment and reached through a Service.",
	Columns: []homeostat.Column{
		homeostat.ConditionColumn("Ready"),
		{Name: "Replicas", Type: "integer", Path: ".spec.replicas"},
		{Name: "Available", Type: "integer", Path: ".status.readyReplicas"},
		{Name: "Image", Path: ".spec.image"},
	},
}
