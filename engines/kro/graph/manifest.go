// What a graph's plugin asks for: its CRD, and the kinds that it owns and reads.

package graph

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"homeostat"
	"homeostat-engines/kro/simpleschema"
	"homeostat-engines/kro/source"
)

// IDLabel holds the id of a child's resource, as it does under kro.
const IDLabel = "kro.run/node-id"

// A Description is the graph's part of a manifest.
type Description struct {
	CRD   homeostat.CRD
	Owns  []homeostat.Owns
	Reads []homeostat.Reads
}

// Describe checks the whole graph.
func (g *Graph) Describe() (Description, error) {
	status := g.check()
	if err := g.file.Err(); err != nil {
		return Description{}, err
	}
	description := Description{CRD: g.crd(status)}
	kinds := []homeostat.Kind{g.Kind}
	for _, r := range g.Resources {
		checkVersion(r, kinds)
		kinds = append(kinds, r.Kind)
		if r.IsExternal {
			description.read(r, g.namespacesOf(r))
		} else {
			description.own(r, g.namespacesOf(r))
		}
	}
	return description, g.file.Err()
}

func checkVersion(r *Resource, earlier []homeostat.Kind) {
	group := func(kind homeostat.Kind) string { return kind.APIVersion[:strings.Index(kind.APIVersion, "/")+1] }
	for _, other := range earlier {
		if other.Kind == r.Kind.Kind && group(other) == group(r.Kind) && other.APIVersion != r.Kind.APIVersion {
			r.body.Get("apiVersion").Failf("the graph also has %s, and a plugin names each kind in one version", other)
		}
	}
}

func (d *Description) own(r *Resource, namespaces []string) {
	at := slices.IndexFunc(d.Owns, func(it homeostat.Owns) bool { return it.Kind == r.Kind })
	if at < 0 {
		at, d.Owns = len(d.Owns), append(d.Owns, homeostat.Owns{Kind: r.Kind})
	}
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(d.Owns[at].Namespaces, namespaces))))
	if slices.Contains(all, "*") {
		all = []string{"*"}
	}
	d.Owns[at].Namespaces = all
}

func (d *Description) read(r *Resource, namespaces []string) {
	entry := homeostat.Reads{Kind: r.Kind, Namespaces: namespaces}
	if name := r.Body.At("metadata", "name").Literal(); name != "" {
		entry.Names = []string{name}
	}
	if !slices.ContainsFunc(d.Reads, func(other homeostat.Reads) bool { return reflect.DeepEqual(other, entry) }) {
		d.Reads = append(d.Reads, entry)
	}
}

// namespacesOf returns those beside the parent's that the resource's objects may be in.
func (g *Graph) namespacesOf(r *Resource) []string {
	namespace := r.Body.At("metadata", "namespace")
	if e := namespace.Standalone(); e != nil {
		owner, isOfObject := strings.CutSuffix(e.Text, ".metadata.namespace")
		if other := g.Resource(owner); isOfObject && other != nil {
			return g.namespacesOf(other)
		} else if isOfObject && owner == "schema" {
			return nil
		}
	}
	switch {
	case namespace.Literal() != "":
		return []string{namespace.Literal()}
	case len(namespace.Expressions) > 0, r.IsExternal && r.IsCollection:
		return []string{"*"}
	}
	return nil
}

func (g *Graph) crd(status *simpleschema.Schema) homeostat.CRD {
	if metadata := g.schema.Get("metadata"); len(metadata.Fields()) > 0 {
		metadata.Failf("labels and annotations for the CRD are not supported. Remove schema.metadata, and set them with kubectl")
	}
	status.Properties["state"] = &simpleschema.Schema{Type: "string"}
	return homeostat.CRD{
		Kind:       g.Kind,
		Type:       reflect.New(reflect.StructOf([]reflect.StructField{field("Spec", g.Spec), field("Status", status)})).Interface(),
		Plural:     plural(g.Kind.Kind),
		ShortNames: g.schema.Get("shortNames").Texts(),
		Categories: g.schema.Get("categories").Texts(),
		Columns:    columns(g.schema.Get("additionalPrinterColumns")),
	}
}

// field hands a schema to the SDK, which derives a CRD from a struct and its tags.
func field(name string, schema *simpleschema.Schema) reflect.StructField {
	// It holds only what was read from JSON or checked to fit it.
	encoded, _ := json.Marshal(schema)
	tag := fmt.Sprintf("json:%q schema:%q", strings.ToLower(name), encoded)
	// The SDK takes an empty struct for a status that has only conditions.
	return reflect.StructField{Name: name, Type: reflect.TypeFor[struct{ _ bool }](), Tag: reflect.StructTag(tag)}
}

func columns(written *source.Node) (columns []homeostat.Column) {
	for _, column := range written.Items() {
		column.Allow("name", "type", "jsonPath", "priority", "description", "format")
		columns = append(columns, homeostat.Column{
			Name: column.Need("name").Text(),
			Type: column.Need("type").Text(),
			Path: column.Need("jsonPath").Text(),
			Wide: cmp.Or[any](column.Get("priority").Scalar, int64(0)) != int64(0),
		})
	}
	if len(columns) == 0 {
		return []homeostat.Column{{Name: "State", Path: ".status.state"}, homeostat.ConditionColumn("Ready")}
	}
	return columns
}
