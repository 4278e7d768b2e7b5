// The engine that runs a kro ResourceGraphDefinition as a plugin. docs/kro.md says what it does.
package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"sync"

	"homeostat"
	"homeostat-engines/kro/graph"
	"homeostat-engines/project"
)

func init() {
	attached := sync.OnceValues(func() (project.Project, error) { return project.Read(os.Stdin) })
	homeostat.Export(homeostat.Configured(struct{}{}, func(struct{}) (homeostat.Plugin, error) {
		attached, err := attached()
		if err != nil {
			return homeostat.Plugin{}, err
		}
		if homeostat.CurrentPass() == nil {
			return describe(attached)
		}
		// The host runs no pass of a plugin that describe has refused, so a pass checks no types and needs no CRD.
		g, err := parse(attached)
		if err != nil {
			return homeostat.Plugin{}, err
		}
		return homeostat.Plugin{Controllers: controllers(g, nil)}, nil
	}))
}

func main() {}

// options are those of plugin.yaml.
type options struct {
	Plural string `json:"plural"`
}

func parse(attached project.Project) (*graph.Graph, error) {
	text, isFile := attached.Files[attached.Source]
	if !isFile {
		return nil, fmt.Errorf("plugin.yaml: the source %s must be the file of a ResourceGraphDefinition", attached.Source)
	}
	return graph.Parse(attached.Source, text)
}

// describe checks the project, and returns the whole plugin.
func describe(attached project.Project) (homeostat.Plugin, error) {
	var options options
	if err := attached.DecodeOptions(&options); err != nil {
		return homeostat.Plugin{}, fmt.Errorf("%w. The only one is plural, which is text", err)
	}
	g, err := parse(attached)
	if err != nil {
		return homeostat.Plugin{}, err
	}
	description, err := g.Describe()
	if err != nil {
		return homeostat.Plugin{}, err
	}
	description.CRD.Plural = cmp.Or(options.Plural, description.CRD.Plural)
	return homeostat.Plugin{
		Name:        attached.Name,
		Version:     attached.Version,
		CRDs:        []homeostat.CRD{description.CRD},
		Controllers: controllers(g, description.Owns),
		Reads:       description.Reads,
	}, nil
}

// An instance is a parent. It carries what desire has found to reconcile.
type instance struct {
	object     homeostat.Object
	evaluation *evaluation
}

func (i *instance) UnmarshalJSON(text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(&i.object)
}

func controllers(g *graph.Graph, owns []homeostat.Owns) []homeostat.AnyController {
	return []homeostat.AnyController{homeostat.Controller[instance]{
		Name: "main", Parent: g.Kind, Owns: owns, Finalize: true,
		Desire: func(pass *homeostat.Pass, parent *instance) ([]homeostat.Child, error) {
			if pass.Phase() != homeostat.Active {
				return nil, nil
			}
			parent.evaluation = newEvaluation(g, pass, parent.object)
			return parent.evaluation.desire()
		},
		Reconcile: func(pass *homeostat.Pass, parent *instance, diff homeostat.Diff) (homeostat.Plan, error) {
			if pass.Phase() != homeostat.Active {
				return finalize(g, parent.object, diff)
			}
			return parent.evaluation.reconcile(diff)
		},
	}}
}
