// Package graph reads a ResourceGraphDefinition, checks it, and tells what its plugin must ask for.
package graph

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"homeostat"
	"homeostat-engines/kro/expression"
	"homeostat-engines/kro/simpleschema"
	"homeostat-engines/kro/source"
)

const (
	definitionKind    = "ResourceGraphDefinition"
	definitionVersion = "kro.run/v1alpha1"
)

// A Graph is a ResourceGraphDefinition.
type Graph struct {
	// Kind is that of its instances, which are the plugin's parents.
	Kind homeostat.Kind
	Spec *simpleschema.Schema
	// Each of the Resources comes after those that it needs, and otherwise as written.
	Resources []*Resource
	// Status has all fields but the Conditions.
	Status     *expression.Template
	Conditions []*expression.Expression

	file   *source.File
	schema *source.Node
}

// Parse does as much as a pass needs, and [Graph.Describe] checks the rest. Errors have the file and the line.
func Parse(name string, text []byte) (*Graph, error) {
	file, err := source.Parse(name, text)
	if err != nil {
		return nil, err
	}
	if len(file.Documents) == 0 {
		return nil, fmt.Errorf("%s is empty, and must hold a %s", name, definitionKind)
	}
	document := definitionIn(file)
	if err := file.Err(); err != nil {
		return nil, err
	}
	document.Allow("apiVersion", "kind", "metadata", "spec", "status")
	spec := document.Need("spec")
	spec.Allow("schema", "resources")

	g := &Graph{file: file, schema: spec.Need("schema")}
	g.readSchema()
	var written []*Resource
	for _, node := range spec.Get("resources").Items() {
		written = append(written, readResource(node, written))
	}
	if file.Err() == nil {
		g.Resources = inOrder(written)
	}
	return g, file.Err()
}

// definitionIn passes over other documents, such as an instance.
func definitionIn(file *source.File) (found *source.Node) {
	for _, document := range file.Documents {
		if document.Get("kind").Scalar != definitionKind {
			continue
		}
		if found != nil {
			document.Failf("this is a second %s. Give each a project of its own", definitionKind)
		} else if version := document.Get("apiVersion"); version.Scalar != definitionVersion {
			version.Failf("apiVersion must be %s", definitionVersion)
		}
		found = document
	}
	if kind := file.Documents[0].Get("kind"); found == nil {
		kind.Failf("the kind %q is not supported, only %s", kind.Text(), definitionKind)
	}
	return found
}

func (g *Graph) readSchema() {
	g.schema.Allow("apiVersion", "kind", "group", "scope", "spec", "types", "status", "additionalPrinterColumns",
		"shortNames", "categories", "metadata")
	group, scope := cmp.Or(g.schema.Get("group").Text(), "kro.run"), g.schema.Get("scope")
	if !slices.Contains([]string{"", "Namespaced", "Cluster"}, scope.Text()) {
		scope.Failf("scope must be Namespaced or Cluster")
	}
	g.Kind = homeostat.Kind{
		APIVersion:    group + "/" + g.schema.Need("apiVersion").Text(),
		Kind:          g.schema.Need("kind").Text(),
		ClusterScoped: scope.Text() == "Cluster",
	}
	g.Spec = simpleschema.Convert(g.schema.Get("spec"), g.schema.Get("types"))

	status := g.schema.Get("status")
	// The engine writes the second itself, as kro does, and the host the third.
	g.Status = expression.NewTemplate(status.Without("conditions", "state", "observedGeneration"))
	g.Conditions = standalones(status.Get("conditions"))
}

func standalones(list *source.Node) (expressions []*expression.Expression) {
	for _, item := range list.Items() {
		expressions = append(expressions, expression.Standalone(item))
	}
	return expressions
}

// inOrder also fills in what each resource needs.
func inOrder(written []*Resource) (ordered []*Resource) {
	var visit func(resource *Resource, path []string)
	visit = func(resource *Resource, path []string) {
		if at := slices.Index(path, resource.ID); at >= 0 {
			resource.Failf("these refer to each other in a circle: %s -> %s", strings.Join(path[at:], " -> "), resource.ID)
			return
		}
		if slices.Contains(ordered, resource) {
			return
		}
		inputs := resource.inputs()
		for _, other := range written {
			if Uses(inputs, other.ID) {
				visit(other, append(path, resource.ID))
				resource.Needs = append(resource.Needs, other)
			}
		}
		ordered = append(ordered, resource)
	}
	for _, resource := range written {
		visit(resource, nil)
	}
	return ordered
}

// Uses tells whether any of the expressions uses this variable.
func Uses(expressions []*expression.Expression, variable string) bool {
	return slices.ContainsFunc(expressions, func(e *expression.Expression) bool { return slices.Contains(e.Variables, variable) })
}

// Resource returns the one with this id, or nil.
func (g *Graph) Resource(id string) *Resource {
	return withID(g.Resources, id)
}
