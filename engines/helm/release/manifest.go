// What the plugin declares, and the trial render that shows a chart's mistakes at build.

package release

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"homeostat"
	"homeostat-engines/helm/chart"
	"homeostat-engines/helm/infer"
	"homeostat-engines/helm/render"
	"homeostat/kinds"
)

// trialName is the trial release's name and namespace. A namespace that holds it is not a fixed one.
const trialName = "trial-release"

var crdKind = infer.Scoped("apiextensions.k8s.io/v1", "CustomResourceDefinition")

func accessTo(kind homeostat.Kind) infer.Access {
	return infer.Access{APIVersion: kind.APIVersion, Name: kind.Kind}
}

func (e *engine) declare(controller homeostat.Controller[parent]) (homeostat.Plugin, error) {
	if e.chart.Type == "library" {
		return homeostat.Plugin{}, fmt.Errorf("%s is a library chart, which renders nothing", e.chart.Origin)
	}
	rendered, err := e.trial()
	if err != nil {
		return homeostat.Plugin{}, err
	}
	crds, err := crdsOf(e.chart)
	if err != nil {
		return homeostat.Plugin{}, err
	}
	inferred := infer.Merge(e.options.Owns, accessOf(rendered), accessOf(crds), infer.Kinds(e.chart))
	if err := e.checkExclusions(infer.Merge(inferred, e.options.Lookups, infer.Lookups(e.chart))); err != nil {
		return homeostat.Plugin{}, err
	}
	owned := e.permitted(inferred)
	// The state is a Secret.
	owned = infer.Merge(owned, []infer.Access{accessTo(kinds.Secret)})

	controller.Parent, controller.Finalize = e.parentKind(), e.chart.Mentions("pre-delete", "post-delete")
	for _, access := range owned {
		controller.Owns = append(controller.Owns, homeostat.Owns{Kind: access.Kind(), Namespaces: access.Namespaces})
	}
	crd := homeostat.CRD{
		Kind: controller.Parent, Plural: e.options.Plural, Type: resourceWith(infer.Schema(e.chart)),
		Description: "A release of the chart " + e.chart.Name + ". The spec is its values.",
		Columns:     []homeostat.Column{homeostat.ConditionColumn("Ready")},
	}
	return homeostat.Plugin{
		Name: e.project.Name, Version: e.project.Version, CRDs: []homeostat.CRD{crd},
		Controllers: []homeostat.AnyController{controller}, Reads: e.reads(owned, crds),
	}, nil
}

func (e *engine) reads(owned []infer.Access, crds []render.Object) (reads []homeostat.Reads) {
	read := e.lookups()
	if e.config.Adopt {
		read = infer.Merge(owned, read)
	}
	for _, access := range read {
		// A manifest names a kind in one version only.
		if at := slices.IndexFunc(owned, access.IsSameKind); at >= 0 {
			access.APIVersion = owned[at].APIVersion
		}
		reads = append(reads, homeostat.Reads{Kind: access.Kind(), Namespaces: access.Namespaces})
	}
	if len(crds) > 0 && e.permits(crdKind.Kind) && !slices.ContainsFunc(read, accessTo(crdKind).IsSameKind) {
		entry := homeostat.Reads{Kind: crdKind}
		for _, crd := range crds {
			entry.Names = append(entry.Names, crd.Ref().Name)
		}
		reads = append(reads, entry)
	}
	return reads
}

func (e *engine) lookups() []infer.Access {
	return e.permitted(infer.Merge(e.options.Lookups, infer.Lookups(e.chart)))
}

// checkExclusions refuses a name that excludes nothing, since a misspelt kind would stay allowed.
func (e *engine) checkExclusions(used []infer.Access) error {
	var names []string
	for _, access := range used {
		names = append(names, access.Name)
	}
	names = slices.Compact(names)
	for _, kind := range e.options.Exclude {
		if !slices.Contains(names, kind) {
			return fmt.Errorf("plugin.yaml: options.exclude has %q, and the chart's kinds are %s", kind, strings.Join(names, ", "))
		}
	}
	return nil
}

func (e *engine) permits(kind string) bool {
	return !slices.Contains(e.options.Exclude, kind)
}

func (e *engine) permitted(list []infer.Access) []infer.Access {
	return slices.DeleteFunc(list, func(access infer.Access) bool { return !e.permits(access.Name) })
}

func accessOf(objects []render.Object) (list []infer.Access) {
	for _, object := range objects {
		access := accessTo(object.Kind())
		if namespace := object.Ref().Namespace; namespace != "" && !strings.Contains(namespace, trialName) {
			access.Namespaces = []string{namespace}
		}
		list = append(list, access)
	}
	return list
}

// trial renders the chart with no cluster. If the chart says that values are missing, no later error counts.
func (e *engine) trial() ([]render.Object, error) {
	environment := render.Environment{
		Name: trialName, Namespace: trialName, Revision: 1, Lenient: true,
		KubeVersion: e.config.KubeVersion, APIVersions: append(infer.BuiltInVersions(), e.config.APIVersions...),
		Lookup: func(_, _, _, _ string) (map[string]any, error) { return map[string]any{}, nil },
	}
	// The defaults may turn a subchart off, but its templates must parse.
	if _, err := render.New(e.chart, nil, environment); err != nil {
		return nil, err
	}
	resolved, values, err := e.chart.Resolve(chart.Values{})
	if err != nil {
		return nil, err
	}
	misfit := resolved.Validate(values)
	if misfit != nil && !errors.Is(misfit, chart.ErrValues) {
		return nil, misfit
	}
	renderer, err := render.New(resolved, values, environment)
	if err != nil {
		return nil, err
	}
	objects, err := renderer.Render(render.Call.StandIn)
	if err != nil && !renderer.Refused && misfit == nil {
		return nil, fmt.Errorf("%w\nIf the chart needs a value here, give it a default or ask for it with `required`", err)
	}
	return slices.DeleteFunc(objects, neverRuns), nil
}

// resourceWith makes a type for [homeostat.CRD], which takes a schema only from a type and its tags.
func resourceWith(spec homeostat.Object) any {
	schema, _ := json.Marshal(spec)
	tag := reflect.StructTag(`json:"spec" schema:` + strconv.Quote(string(schema)))
	return reflect.Zero(reflect.StructOf([]reflect.StructField{{Name: "Spec", Type: reflect.TypeFor[chart.Values](), Tag: tag}})).Interface()
}
