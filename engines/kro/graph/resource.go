// One entry of spec.resources.

package graph

import (
	"slices"
	"strings"

	"homeostat"
	"homeostat-engines/kro/expression"
	"homeostat-engines/kro/source"
)

// A Resource stands for children, or for objects that are only read.
type Resource struct {
	source.Place
	ID   string
	Kind homeostat.Kind
	// Body is the template, or else the externalRef.
	Body       *expression.Template
	IsExternal bool
	// IsCollection is true for one with ForEach or a selector. Its variable is a list.
	IsCollection           bool
	IncludeWhen, ReadyWhen []*expression.Expression
	ForEach                []Iterator
	// Needs are the resources that it refers to.
	Needs []*Resource

	body *source.Node
}

// An Iterator is a variable that takes each value of a list.
type Iterator struct {
	Name string
	Over *expression.Expression
}

func readResource(node *source.Node, earlier []*Resource) *Resource {
	node.Allow("id", "template", "externalRef", "includeWhen", "readyWhen", "forEach")
	id, template, external := node.Need("id"), node.Get("template"), node.Get("externalRef")
	r := &Resource{Place: id.Place, ID: id.Text(), IsExternal: !external.IsNull(), body: template}
	if r.ID != "" && withID(earlier, r.ID) != nil {
		r.Failf("another resource has the id %s", r.ID)
	}
	if template.IsNull() == external.IsNull() {
		r.Failf("%s needs either a template or an externalRef", r.ID)
	}
	r.IncludeWhen, r.ReadyWhen = standalones(node.Get("includeWhen")), standalones(node.Get("readyWhen"))
	for _, item := range node.Get("forEach").Items() {
		if fields := item.Fields(); len(fields) != 1 {
			item.Failf("an item of forEach has one name and its list, as in `zone: ${schema.spec.zones}`")
		} else if r.IsExternal {
			item.Failf("an externalRef cannot have forEach. Give it a selector")
		} else {
			r.ForEach, r.IsCollection = append(r.ForEach, Iterator{fields[0].Name, expression.Standalone(fields[0])}), true
		}
	}
	if r.IsExternal {
		r.body, r.IsCollection = external, readsSelector(external)
	}
	r.Kind = homeostat.Kind{APIVersion: literal(r.body.Need("apiVersion")), Kind: literal(r.body.Need("kind"))}
	if metadata := r.body.Need("metadata"); !r.IsExternal || !r.IsCollection {
		metadata.Need("name")
	}
	r.Body = expression.NewTemplate(r.body)
	return r
}

func readsSelector(external *source.Node) bool {
	external.Allow("apiVersion", "kind", "metadata")
	metadata := external.Get("metadata")
	metadata.Allow("name", "namespace", "selector")
	selector := metadata.Get("selector")
	if selector.IsMap {
		selector.Allow("matchLabels", "matchExpressions")
	}
	if !selector.IsNull() && !metadata.Get("name").IsNull() {
		selector.Failf("an externalRef has a name or a selector, not both")
	}
	return !selector.IsNull()
}

func literal(node *source.Node) string {
	if strings.Contains(node.Text(), "${") {
		node.Failf("%s cannot be an expression, since the plugin must name its kinds before it runs", node.Name)
	}
	return node.Text()
}

// inputs are the expressions that decide which objects it stands for, and what is in them.
func (r *Resource) inputs() []*expression.Expression {
	inputs := slices.Concat(r.Body.Expressions, r.IncludeWhen)
	for _, iterator := range r.ForEach {
		inputs = append(inputs, iterator.Over)
	}
	return inputs
}

// IsSecret tells whether its objects are Secrets.
func (r *Resource) IsSecret() bool {
	return r.Kind.APIVersion == "v1" && r.Kind.Kind == "Secret"
}

func withID(resources []*Resource, id string) *Resource {
	if at := slices.IndexFunc(resources, func(r *Resource) bool { return r.ID == id }); at >= 0 {
		return resources[at]
	}
	return nil
}
