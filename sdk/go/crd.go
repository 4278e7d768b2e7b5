// CustomResourceDefinitions.

package homeostat

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// A CRD is a CustomResourceDefinition whose schema is derived from a Go type.
//
// A field is required unless it is a pointer, has a default, or has omitempty or omitzero in its json tag.
// These tags add to its schema, under their own names unless said:
//
//	description, format, pattern     text
//	default                          JSON, or plain text for a string
//	enum                             values with commas between them
//	minimum, maximum, multipleOf, minLength, maxLength, minItems, maxItems, minProperties, maxProperties
//	rule                             a CEL expression, for x-kubernetes-validations
//	schema                           a JSON object of any other keywords
//
// A type with JSON methods of its own takes any value, unless it implements [Schemer].
type CRD struct {
	Kind Kind
	// Type is any value of the resource's type: a [Custom], or another struct with a spec and maybe a status.
	Type        any
	Description string
	// Plural is the name in URLs, for where the usual English endings get it wrong.
	Plural     string
	ShortNames []string
	Categories []string
	// Columns are those of kubectl get. Age stays, as the last.
	Columns []Column
	Scale   *Scale
	// Versions are those beside this one, which is stored. The host converts with this plugin.
	Versions []AnyVersion
}

// A Column is a column of kubectl get.
type Column struct {
	Name string
	// Type is string, which is the default, integer, number, boolean or date.
	Type string
	Path string // such as .spec.image
	// Wide shows it only with -o wide.
	Wide bool
}

// ConditionColumn shows the status of the condition of this type.
func ConditionColumn(conditionType string) Column {
	return Column{Name: conditionType, Path: `.status.conditions[?(@.type=="` + conditionType + `")].status`}
}

func (c Column) entry() Object {
	return Object{"name": c.Name, "type": cmp.Or(c.Type, "string"), "jsonPath": c.Path, "priority": bit(c.Wide)}.sparse()
}

// Scale serves the scale subresource from these paths, such as .spec.replicas and .status.replicas.
// An autoscaler also needs the path of a string that holds the Pods' label selector.
type Scale struct {
	SpecReplicasPath   string `json:"specReplicasPath"`
	StatusReplicasPath string `json:"statusReplicasPath"`
	LabelSelectorPath  string `json:"labelSelectorPath,omitempty"`
}

// version is an entry of spec.versions.
func (c CRD) version() (Object, error) {
	schema, err := resourceSchema(reflect.TypeOf(c.Type), c.Description)
	if err != nil {
		return nil, fmt.Errorf("the CRD of %s: %w", c.Kind, err)
	}
	columns := slices.Clone(c.Columns)
	if len(columns) > 0 && !slices.ContainsFunc(columns, func(c Column) bool { return c.Name == "Age" }) {
		columns = append(columns, Column{Name: "Age", Type: "date", Path: ".metadata.creationTimestamp"})
	}
	_, versionName, _ := strings.Cut(c.Kind.APIVersion, "/")
	return Object{
		"name":                     versionName,
		"served":                   true,
		"storage":                  true,
		"schema":                   Object{"openAPIV3Schema": schema},
		"additionalPrinterColumns": each(columns, Column.entry),
		"subresources":             Object{"scale": c.Scale}.sparse().orNil(),
	}.sparse(), nil
}

// definition is the CRD in API form, before the host adds its part of the status.
func (c CRD) definition() (Object, error) {
	version, err := c.version()
	if err != nil {
		return nil, err
	}
	versions := []Object{version}
	var conversion Object
	for _, other := range c.Versions {
		if version, err = other.entry(c); err != nil {
			return nil, err
		}
		versions, conversion = append(versions, version), Object{"strategy": "Webhook"}
	}
	group, _, _ := strings.Cut(c.Kind.APIVersion, "/")
	plural, scope := cmp.Or(c.Plural, pluralOf(c.Kind.Kind)), "Namespaced"
	if c.Kind.ClusterScoped {
		scope = "Cluster"
	}
	names := Object{"kind": c.Kind.Kind, "plural": plural, "shortNames": c.ShortNames, "categories": c.Categories}
	return Object{
		"apiVersion": "apiextensions.k8s.io/v1",
		"kind":       "CustomResourceDefinition",
		"metadata":   Object{"name": plural + "." + group},
		"spec":       Object{"group": group, "scope": scope, "names": names.sparse(), "versions": versions, "conversion": conversion}.sparse(),
	}, nil
}

// pluralOf gives a CRD its name, so its result must never change.
func pluralOf(kind string) string {
	name := strings.ToLower(kind)
	endsIn := func(endings ...string) bool {
		return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) })
	}
	switch {
	case endsIn("s", "x", "z", "ch", "sh"):
		return name + "es"
	case len(name) > 1 && endsIn("y") && !endsIn("ay", "ey", "iy", "oy", "uy"):
		return name[:len(name)-1] + "ies"
	}
	return name + "s"
}
