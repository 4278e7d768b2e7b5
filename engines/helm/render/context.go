// The built-in objects: .Release, .Chart, .Capabilities, .Subcharts and .Values.

package render

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/Masterminds/semver/v3"

	"homeostat-engines/helm/chart"
)

type capabilities struct {
	KubeVersion kubeVersion
	APIVersions apiVersions
	HelmVersion helmVersion
}

type kubeVersion struct {
	Version, Major, Minor string
}

func (v kubeVersion) String() string     { return v.Version }
func (v kubeVersion) GitVersion() string { return v.Version }

type apiVersions []string

func (v apiVersions) Has(name string) bool {
	return slices.Contains(v, name)
}

type helmVersion struct {
	Version           string `json:"version"`
	GitCommit         string `json:"git_commit,omitempty"`
	GitTreeState      string `json:"git_tree_state,omitempty"`
	GoVersion         string `json:"go_version,omitempty"`
	KubeClientVersion string `json:"kube_client_version,omitempty"`
}

// contexts gives each chart's dot, by its prefix. They are made afresh, since templates change them with `set`.
func (r *Renderer) contexts() (map[string]map[string]any, error) {
	version, err := semver.NewVersion(r.KubeVersion)
	if err != nil {
		return nil, fmt.Errorf("config.kubeVersion: %q is not a version such as v1.34.0", r.KubeVersion)
	}
	major, minor := strconv.FormatUint(version.Major(), 10), strconv.FormatUint(version.Minor(), 10)
	// A vendor's suffix would count as a pre-release.
	plain := fmt.Sprintf("%s.%s.%d", major, minor, version.Patch())
	if wanted := r.chart.KubeVersion; wanted != "" && !r.Lenient && !chart.Satisfies(plain, wanted) {
		return nil, fmt.Errorf("%s/Chart.yaml: it needs Kubernetes %s, and config.kubeVersion is %s", r.chart.Origin, wanted, r.KubeVersion)
	}
	cluster := &capabilities{kubeVersion{"v" + version.String(), major, minor}, r.APIVersions, helmVersion{Version: "v4.2.0"}}
	release := map[string]any{
		"Name": r.Name, "Namespace": r.Namespace, "Service": "Helm",
		"Revision": r.Revision, "IsInstall": r.Revision == 1, "IsUpgrade": r.Revision > 1,
	}

	contexts := map[string]map[string]any{}
	var add func(c *chart.Chart, prefix string, values chart.Values) map[string]any
	add = func(c *chart.Chart, prefix string, values chart.Values) map[string]any {
		subcharts := map[string]any{}
		for _, subchart := range c.Subcharts {
			part, _ := values[subchart.Name].(chart.Values)
			subcharts[subchart.Name] = add(subchart, subchartPrefix(prefix, subchart), part)
		}
		metadata := byFieldName(reflect.ValueOf(c.Metadata)).(map[string]any)
		metadata["IsRoot"] = c == r.chart
		contexts[prefix] = map[string]any{
			"Values": valuesTable(values), "Chart": metadata, "Files": files(c.Files),
			"Subcharts": subcharts, "Release": release, "Capabilities": cluster,
		}
		return contexts[prefix]
	}
	add(r.chart, r.chart.Name, chart.Copy(r.values))
	return contexts, nil
}

// valuesTable is .Values, with the methods that charts call on it.
type valuesTable map[string]any

func (v valuesTable) AsMap() map[string]any {
	return v
}

func (v valuesTable) YAML() (string, error) {
	text, err := toYAML(v)
	return text + "\n", err
}

// byFieldName turns structs into maps, on which sprig's functions work.
func byFieldName(value reflect.Value) any {
	switch value.Kind() {
	case reflect.Struct:
		fields := map[string]any{}
		for field, inner := range value.Fields() {
			fields[field.Name] = byFieldName(inner)
		}
		return fields
	case reflect.Slice:
		items := make([]any, value.Len())
		for at := range items {
			items[at] = byFieldName(value.Index(at))
		}
		return items
	}
	return value.Interface()
}
