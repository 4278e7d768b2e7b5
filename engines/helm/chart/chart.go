// Package chart reads a Helm chart, and works out its subcharts and values for one release.
package chart

import (
	"cmp"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"
)

// A Chart is a chart with its subcharts.
type Chart struct {
	Metadata
	// Origin is where the project has it, for messages.
	Origin   string
	Defaults Values
	// Schema is values.schema.json, or nil.
	Schema []byte
	// Templates and Files are keyed by their paths in the chart.
	Templates map[string]string
	Files     map[string][]byte
	Subcharts []*Chart
}

// Metadata is Chart.yaml. Templates know its fields by these names.
type Metadata struct {
	APIVersion   string            `json:"apiVersion"`
	Name         string            `json:"name"`
	Version      string            `json:"version"`
	AppVersion   string            `json:"appVersion"`
	KubeVersion  string            `json:"kubeVersion"`
	Type         string            `json:"type"`
	Description  string            `json:"description"`
	Home         string            `json:"home"`
	Icon         string            `json:"icon"`
	Condition    string            `json:"condition"`
	Tags         string            `json:"tags"`
	Deprecated   bool              `json:"deprecated"`
	Sources      []string          `json:"sources"`
	Keywords     []string          `json:"keywords"`
	Annotations  map[string]string `json:"annotations"`
	Maintainers  []Maintainer      `json:"maintainers"`
	Dependencies []Dependency      `json:"dependencies"`
}

// A Maintainer is an entry of Chart.yaml's maintainers.
type Maintainer struct {
	Name  string `json:"name"`
	Email string `json:"email"`
	URL   string `json:"url"`
}

// A Dependency is an entry of Chart.yaml's dependencies.
type Dependency struct {
	Name         string   `json:"name"`
	Version      string   `json:"version"`
	Repository   string   `json:"repository"`
	Alias        string   `json:"alias"`
	Condition    string   `json:"condition"`
	Tags         []string `json:"tags"`
	Enabled      bool     `json:"enabled"`
	ImportValues []any    `json:"import-values"`
}

func (d Dependency) key() string {
	return cmp.Or(d.Alias, d.Name)
}

// All yields the chart and then its subcharts, to any depth.
func (c *Chart) All() iter.Seq[*Chart] {
	all := []*Chart{c}
	for _, subchart := range c.Subcharts {
		all = slices.AppendSeq(all, subchart.All())
	}
	return slices.Values(all)
}

// Mentions reports whether a template of the chart or of a subchart holds any of these texts.
func (c *Chart) Mentions(texts ...string) bool {
	for chart := range c.All() {
		for _, template := range chart.Templates {
			if slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(template, text) }) {
				return true
			}
		}
	}
	return false
}

// CRDFiles yields the origin and the text of each manifest under crds/, in the chart and its subcharts.
func (c *Chart) CRDFiles() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for chart := range c.All() {
			for _, name := range slices.Sorted(maps.Keys(chart.Files)) {
				isManifest := slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
				if isManifest && strings.HasPrefix(name, "crds/") && !yield(path.Join(chart.Origin, name), string(chart.Files[name])) {
					return
				}
			}
		}
	}
}

func (c *Chart) subchart(name string) *Chart {
	for _, subchart := range c.Subcharts {
		if subchart.Name == name {
			return subchart
		}
	}
	return nil
}
