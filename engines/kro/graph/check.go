// The checks that a pass does without: names, types and references.

package graph

import (
	"regexp"
	"slices"
	"strings"

	"cel.dev/cel-go/cel"

	"homeostat-engines/kro/expression"
	"homeostat-engines/kro/simpleschema"
	"homeostat-engines/kro/source"
)

// reserved has the words of CEL, and the variables that are no resources.
const reserved = "as break const continue else false for function if import in let loop namespace null package return true " +
	"var void while each runtime schema"

// check notes mistakes in the file, and returns the schema of the status.
func (g *Graph) check() *simpleschema.Schema {
	g.checkNames()
	if g.file.Err() != nil {
		return nil
	}
	bare := expression.NewChecker()
	checker := bare.With("schema", g.instanceType(bare))
	for _, r := range g.Resources {
		if r.IsCollection {
			checker = checker.With(r.ID, cel.ListType(cel.DynType))
		} else {
			checker = checker.With(r.ID, cel.DynType)
		}
	}
	for _, r := range g.Resources {
		r.check(checker)
		for _, e := range r.ReadyWhen {
			bare.With(r.ReadyVariable(), cel.DynType).Bool(e)
		}
	}
	for _, e := range g.Conditions {
		checker.Conditions(e)
	}
	needExpressions(g.schema.Get("status").Without("conditions"))
	return checker.Schema(g.Status)
}

// ReadyVariable is the only one that its ReadyWhen may use.
func (r *Resource) ReadyVariable() string {
	if r.IsCollection {
		return "each"
	}
	return r.ID
}

func (g *Graph) checkNames() {
	if kind := g.schema.Get("kind"); !regexp.MustCompile(`^[A-Z][a-zA-Z0-9]{0,62}$`).MatchString(kind.Text()) {
		kind.Failf("the kind %q must be letters and digits, and start with a capital", kind.Text())
	}
	if version := g.schema.Get("apiVersion"); !regexp.MustCompile(`^v\d+((alpha|beta)\d+)?$`).MatchString(version.Text()) {
		version.Failf("apiVersion must be a version such as v1alpha1. The group has a key of its own")
	}
	lowerCamelCase := regexp.MustCompile(`^[a-z][a-zA-Z0-9]{0,62}$`)
	checkVariable := func(name string, at source.Place) {
		if !lowerCamelCase.MatchString(name) {
			at.Failf("the name %q must be at most 63 letters and digits, and start with a small letter", name)
		} else if slices.Contains(strings.Fields(reserved), name) {
			at.Failf("the name %q is reserved", name)
		}
	}
	for _, r := range g.Resources {
		checkVariable(r.ID, r.Place)
		for at, iterator := range r.ForEach {
			checkVariable(iterator.Name, iterator.Over.Place)
			isSame := func(other Iterator) bool { return other.Name == iterator.Name }
			if g.Resource(iterator.Name) != nil || slices.ContainsFunc(r.ForEach[:at], isSame) {
				iterator.Over.Failf("the name %q is taken", iterator.Name)
			}
		}
	}
}

func (g *Graph) instanceType(checker expression.Checker) *cel.Type {
	texts, list := cel.MapType(cel.StringType, cel.StringType), cel.ListType(cel.DynType)
	metadata := map[string]*cel.Type{
		"name": cel.StringType, "generateName": cel.StringType, "uid": cel.StringType, "resourceVersion": cel.StringType,
		"generation": cel.IntType, "labels": texts, "annotations": texts, "finalizers": cel.ListType(cel.StringType),
		"creationTimestamp": cel.TimestampType, "deletionTimestamp": cel.TimestampType,
		"deletionGracePeriodSeconds": cel.IntType, "ownerReferences": list, "managedFields": list,
	}
	if !g.Kind.ClusterScoped {
		metadata["namespace"] = cel.StringType
	}
	return checker.Object(map[string]*cel.Type{
		"apiVersion": cel.StringType, "kind": cel.StringType, "metadata": checker.Object(metadata), "spec": checker.TypeOf(g.Spec),
	})
}

func (r *Resource) check(checker expression.Checker) {
	for _, e := range r.IncludeWhen {
		checker.Bool(e)
	}
	name := r.Body.At("metadata", "name").Expressions
	identity := slices.Concat(name, r.Body.At("metadata", "namespace").Expressions)
	inLoop := checker
	for _, iterator := range r.ForEach {
		inLoop = inLoop.With(iterator.Name, checker.List(iterator.Over))
		if !Uses(identity, iterator.Name) {
			iterator.Over.Failf("%s must be used in metadata.name or metadata.namespace, or the objects would share a name", iterator.Name)
		}
	}
	for _, e := range r.Body.Expressions {
		if slices.Contains(name, e) {
			inLoop.String(e)
		} else {
			inLoop.InTemplate(e)
		}
	}
	if labels := r.body.Get("metadata").Get("labels"); labels.IsMap && !labels.Get(IDLabel).IsNull() {
		labels.Get(IDLabel).Failf("the label %s is the engine's own", IDLabel)
	}
}

// needExpressions catches a type, such as `url: string`, where a status has values.
func needExpressions(node *source.Node) {
	if node.IsMap {
		for _, field := range node.Fields() {
			needExpressions(field)
		}
	} else if len(expression.NewTemplate(node).Expressions) == 0 {
		node.Failf("the status field %s needs an expression, as in ${...}", node.Name)
	}
}
