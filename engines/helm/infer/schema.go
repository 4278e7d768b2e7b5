// Derives the schema of a parent's spec. It prunes nothing and sets no default, so the spec stays the user's values.

package infer

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"homeostat"
	"homeostat-engines/helm/chart"
)

const preserveUnknown = "x-kubernetes-preserve-unknown-fields"

// Schema gives what the API server can check of values.schema.json. A chart without one is typed by its defaults.
// Its schema must have compiled.
func Schema(c *chart.Chart) homeostat.Object {
	var document, schema homeostat.Object
	if json.Unmarshal(c.Schema, &document) == nil {
		// A required value may have its default in a subchart. Rendering reports an error.
		_, defaults, _ := c.Resolve(chart.Values{})
		schema = (&translator{document: document}).translate(document, defaults, nil)
	} else {
		schema = fromDefault("", c.Defaults)
	}
	schema["type"], schema[preserveUnknown] = "object", true
	delete(schema, "nullable")
	return schema
}

// anything allows null too, which removes a default.
func anything() homeostat.Object {
	return homeostat.Object{preserveUnknown: true, "nullable": true}
}

func typed(name string) homeostat.Object {
	schema := anything()
	if schema["type"] = name; name != "object" {
		delete(schema, preserveUnknown)
	}
	if name == "array" {
		schema["items"] = anything()
	}
	return schema
}

var (
	counts = pattern(`(?i)(count|replicas|seconds|threshold)$`)
	// Charts take a number or a boolean for these, whatever their default is.
	looseKeys = pattern(`(?i)(tag|port|version|enabled)$`)
	word      = pattern(`^[A-Za-z/]`)
)

// fromDefault gives a type only where the default leaves little doubt. An empty one is a placeholder for anything,
// and a number may stand for a quantity or a percentage.
func fromDefault(key string, value any) homeostat.Object {
	switch value := value.(type) {
	case bool:
		return typed("boolean")
	case float64:
		if counts().MatchString(key) && value == float64(int64(value)) {
			return typed("integer")
		}
	case string:
		if word().MatchString(value) && !looseKeys().MatchString(key) {
			return typed("string")
		}
	case []any:
		if len(value) > 0 {
			return typed("array")
		}
	case chart.Values:
		if len(value) > 0 {
			schema, properties := typed("object"), homeostat.Object{}
			for key, inner := range value {
				properties[key] = fromDefault(key, inner)
			}
			schema["properties"] = properties
			return schema
		}
	}
	return anything()
}

type translator struct {
	document homeostat.Object
	fields   int
}

// translate keeps what holds for a part of the values as it does for the whole. The pass checks the rest.
// It is given the references that lead here, to stop at a schema within itself.
func (t *translator) translate(source homeostat.Object, defaults any, within []string) homeostat.Object {
	// References can multiply a schema beyond what the API server stores.
	const maxFields = 4000
	t.fields++
	if target, isLocal := strings.CutPrefix(source.Text("$ref"), "#/"); isLocal {
		if slices.Contains(within, target) || t.fields > maxFields {
			return anything()
		}
		return t.translate(t.document.Object(strings.Split(target, "/")...), defaults, append(slices.Clip(within), target))
	}
	schema := anything()
	name := soleType(source)
	if name != "" {
		schema = typed(name)
	}
	if description := source.Text("description"); description != "" {
		schema["description"] = description
	}
	keep := func(keywords ...string) {
		for _, keyword := range keywords {
			if number, isNumber := source[keyword].(float64); isNumber {
				schema[keyword] = number
			}
		}
	}
	switch name {
	case "object":
		defaults, _ := defaults.(chart.Values)
		t.addProperties(schema, source, defaults, within)
	case "array":
		schema["items"] = t.translate(source.Object("items"), nil, within)
		keep("minItems", "maxItems")
	case "integer", "number":
		keep("minimum", "maximum")
	case "string":
		keep("minLength", "maxLength")
		if _, err := regexp.Compile(source.Text("pattern")); err == nil && source.Text("pattern") != "" {
			schema["pattern"] = source["pattern"]
		}
	}
	if choices, isList := source["enum"].([]any); isList && name != "" && name != "object" {
		schema["enum"] = choices
	}
	return schema
}

func (t *translator) addProperties(schema, source homeostat.Object, defaults chart.Values, within []string) {
	properties := homeostat.Object{}
	var required []string
	listed, _ := source["required"].([]any)
	for _, key := range slices.Sorted(maps.Keys(source.Object("properties"))) {
		properties[key] = t.translate(source.Object("properties", key), defaults[key], within)
		// A map that has no defaults may be a subchart's that is turned off.
		if defaults != nil && defaults[key] == nil && key != "global" && slices.Contains(listed, any(key)) && properties.Text(key, "type") != "object" {
			required = append(required, key)
		}
	}
	if len(properties) > 0 {
		schema["properties"] = properties
	}
	if len(required) > 0 {
		schema["required"] = required
	}
}

// soleType is empty unless the schema allows one type, or one and null.
func soleType(source homeostat.Object) string {
	names, isList := source["type"].([]any)
	if !isList {
		names = []any{source["type"]}
	}
	if names = slices.DeleteFunc(slices.Clone(names), func(name any) bool { return name == "null" }); len(names) != 1 {
		return ""
	}
	name, _ := names[0].(string)
	return name
}
