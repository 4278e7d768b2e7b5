// Package release is the plugin: each parent is one release of the chart, and its spec is the values.
package release

import (
	"cmp"
	"strings"

	"homeostat"
	"homeostat-engines/helm/chart"
	"homeostat-engines/helm/infer"
	"homeostat-engines/project"
)

// options are the author's, from plugin.yaml.
type options struct {
	Group   string `json:"group"`
	Version string `json:"version"`
	Kind    string `json:"kind"`
	Plural  string `json:"plural"`
	// Owns and Lookups add to what is inferred, and Exclude takes kinds from both.
	Owns    []infer.Access `json:"owns"`
	Lookups []infer.Access `json:"lookups"`
	Exclude []string       `json:"exclude"`
}

// config is the administrator's, from the settings.
type config struct {
	Adopt       bool     `json:"adopt"`
	KubeVersion string   `json:"kubeVersion"`
	APIVersions []string `json:"apiVersions"`
}

var defaultConfig = config{KubeVersion: "v1.34.0"}

type engine struct {
	project project.Project
	chart   *chart.Chart
	options options
	config  config
}

// Plugin returns the plugin for the project that read gives.
func Plugin(read func() (project.Project, error)) homeostat.AnyPlugin {
	return homeostat.Configured(defaultConfig, func(config config) (homeostat.Plugin, error) {
		source, err := read()
		if err != nil {
			return homeostat.Plugin{}, err
		}
		e, err := load(source, config)
		if err != nil {
			return homeostat.Plugin{}, err
		}
		controller := homeostat.Controller[parent]{Name: "main", Desire: e.desire, Reconcile: reconcile}
		if homeostat.CurrentPass() != nil {
			// A pass has no use for the manifest, which costs a render.
			return homeostat.Plugin{Controllers: []homeostat.AnyController{controller}}, nil
		}
		return e.declare(controller)
	})
}

func load(source project.Project, config config) (e *engine, err error) {
	e = &engine{project: source, config: config}
	if e.chart, err = chart.Load(source.Files, source.Source); err != nil {
		return nil, err
	}
	if err := source.DecodeOptions(&e.options); err != nil {
		return nil, err
	}
	return e, nil
}

func (e *engine) parentKind() homeostat.Kind {
	var fromName string
	for word := range strings.FieldsFuncSeq(e.chart.Name, func(r rune) bool { return strings.ContainsRune("-_. ", r) }) {
		fromName += strings.ToUpper(word[:1]) + word[1:]
	}
	if fromName == "" || fromName[0] < 'A' {
		fromName = "Chart" + fromName
	}
	apiVersion := cmp.Or(e.options.Group, "charts.homeostat.dev") + "/" + cmp.Or(e.options.Version, "v1")
	return homeostat.Kind{APIVersion: apiVersion, Kind: cmp.Or(e.options.Kind, fromName)}
}
