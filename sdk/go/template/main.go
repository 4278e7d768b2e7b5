// Keeps a ConfigMap with a greeting for each MyOperator.
package main

import (
	"homeostat"
	"homeostat/kinds"
)

// Spec is what a user asks for. The CRD comes from its fields and their tags.
type Spec struct {
	Who string `json:"who" minLength:"1" description:"Whom to greet."`
}

// Parent is a whole MyOperator. Its status has only conditions.
type Parent = homeostat.Custom[Spec, struct{}]

var parentKind = homeostat.Kind{APIVersion: "my-operator.example.com/v1", Kind: "MyOperator"}

var plugin = homeostat.Plugin{
	Name:    "my-operator",
	Version: "0.1.0",
	CRDs: []homeostat.CRD{{
		Kind:    parentKind,
		Type:    Parent{},
		Columns: []homeostat.Column{homeostat.ConditionColumn("Ready")},
	}},
	Controllers: []homeostat.AnyController{homeostat.Controller[Parent]{
		Name:      "main",
		Parent:    parentKind,
		Owns:      []homeostat.Owns{{Kind: kinds.ConfigMap}},
		Desire:    desire,
		Reconcile: reconcile,
	}},
}

// desire lists the children that a parent should have. The host creates, repairs and removes them.
func desire(_ *homeostat.Pass, parent *Parent) ([]homeostat.Child, error) {
	body := homeostat.Object{"data": homeostat.Object{"greeting": "Hello, " + parent.Spec.Who}}
	return []homeostat.Child{{Kind: kinds.ConfigMap, Name: parent.Name, Body: body}}, nil
}

// reconcile says what to do about the difference between that and the cluster.
func reconcile(_ *homeostat.Pass, _ *Parent, diff homeostat.Diff) (homeostat.Plan, error) {
	plan := diff.Converge()
	plan.Conditions = append(plan.Conditions, diff.Ready())
	return plan, nil
}

func init() { homeostat.Export(plugin) }

// Go wants a main function. It never runs.
func main() {}
