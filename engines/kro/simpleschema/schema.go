// Package simpleschema turns kro's short schema into OpenAPI.
package simpleschema

import (
	"slices"
	"strings"

	"homeostat-engines/kro/source"
)

// A Schema is the part of a CRD's OpenAPI schema that the short one can say.
type Schema struct {
	Type            string             `json:"type,omitempty"`
	Properties      map[string]*Schema `json:"properties,omitempty"`
	Required        []string           `json:"required,omitempty"`
	Items           *Schema            `json:"items,omitempty"`
	Values          *Schema            `json:"additionalProperties,omitempty"`
	PreserveUnknown bool               `json:"x-kubernetes-preserve-unknown-fields,omitempty"`

	Description string   `json:"description,omitempty"`
	Default     any      `json:"default,omitempty"`
	Enum        []any    `json:"enum,omitempty"`
	Pattern     string   `json:"pattern,omitempty"`
	Minimum     *float64 `json:"minimum,omitempty"`
	Maximum     *float64 `json:"maximum,omitempty"`
	MinLength   *uint64  `json:"minLength,omitempty"`
	MaxLength   *uint64  `json:"maxLength,omitempty"`
	MinItems    *uint64  `json:"minItems,omitempty"`
	MaxItems    *uint64  `json:"maxItems,omitempty"`
	ListType    string   `json:"x-kubernetes-list-type,omitempty"`
	ListMapKeys []string `json:"x-kubernetes-list-map-keys,omitempty"`
	Rules       []Rule   `json:"x-kubernetes-validations,omitempty"`

	// isRequired is for the object that has this as a field.
	isRequired bool
}

// A Rule is a CEL expression that the API server holds a value to.
type Rule struct {
	Rule    string `json:"rule"`
	Message string `json:"message"`
}

// Convert returns the schema of spec, which may use the named types. Mistakes are noted in their file.
func Convert(spec, types *source.Node) *Schema {
	converter := converter{types: types}
	for _, declared := range types.Fields() {
		converter.named(declared.Name, declared)
	}
	return converter.object(spec)
}

type converter struct {
	types *source.Node
	// open has the named types that are being converted.
	open []string
}

func (c converter) object(node *source.Node) *Schema {
	schema := &Schema{Type: "object", Properties: map[string]*Schema{}}
	hasDefaults := false
	for _, field := range node.Fields() {
		property := c.field(field)
		schema.Properties[field.Name] = property
		hasDefaults = hasDefaults || property.Default != nil
		if property.isRequired {
			schema.Required = append(schema.Required, field.Name)
		}
	}
	slices.Sort(schema.Required)
	// The server fills in defaults only within an object that is there.
	if hasDefaults && len(schema.Required) == 0 {
		schema.Default = map[string]any{}
	}
	return schema
}

func (c converter) field(node *source.Node) *Schema {
	if node.IsMap {
		return c.object(node)
	}
	text, isText := node.Scalar.(string)
	if !isText {
		node.Failf(`%s must be a type such as "string | default=x" or "[]integer", or a map of fields`, node.Name)
		return &Schema{}
	}
	typeName, markers, _ := strings.Cut(text, "|")
	schema := c.typed(typeName, node)
	if err := schema.mark(markers); err != nil && schema.Type != "" {
		node.Failf("%s: %v", node.Name, err)
	}
	return schema
}

func (c converter) typed(name string, at *source.Node) *Schema {
	name = strings.TrimSpace(name)
	if item, isList := strings.CutPrefix(name, "[]"); isList {
		return &Schema{Type: "array", Items: c.typed(item, at)}
	}
	if value, isMap := strings.CutPrefix(name, "map[string]"); isMap {
		return &Schema{Type: "object", Values: c.typed(value, at)}
	}
	switch name {
	case "string", "integer", "boolean":
		return &Schema{Type: name}
	case "float":
		return &Schema{Type: "number"}
	case "object":
		return &Schema{Type: "object", PreserveUnknown: true}
	}
	return c.named(name, at)
}

// named converts the type anew for each use, whose markers may then change it.
func (c converter) named(name string, at *source.Node) *Schema {
	switch declared := c.types.Get(name); {
	case declared.IsNull():
		const known = "string, integer, boolean, float, object, []TYPE, map[string]TYPE or a name from types"
		at.Failf("%s has the unknown type %q. Use %s", at.Name, name, known)
	case slices.Contains(c.open, name):
		at.Failf("the type %s contains itself", name)
	default:
		return converter{c.types, append(slices.Clip(c.open), name)}.field(declared)
	}
	return &Schema{}
}
