// Kubernetes objects as the values of variables.

package expression

import (
	"encoding/json"
	"time"

	"homeostat"
	"homeostat-engines/kro/library"
	"homeostat-engines/kro/simpleschema"
)

// FromObject returns a copy of an object for a [Scope]. Its schema may be nil.
//
// kro types each field by the cluster's OpenAPI, which a plugin cannot read. This has the types that JSON does not
// show, and that are known without it.
func FromObject(from homeostat.Object, schema *simpleschema.Schema) map[string]any {
	object := fromJSON(map[string]any(from), schema).(map[string]any)
	metadata, _ := object["metadata"].(map[string]any)
	for _, key := range []string{"creationTimestamp", "deletionTimestamp"} {
		if moment, err := time.Parse(time.RFC3339, from.Text("metadata", key)); err == nil {
			metadata[key] = moment
		}
	}
	key := map[string]string{"v1 Secret": "data", "v1 ConfigMap": "binaryData"}[from.Text("apiVersion")+" "+from.Text("kind")]
	if encoded, isMap := object[key].(map[string]any); isMap && key != "" {
		object[key] = library.BinaryMap(encoded)
	}
	return object
}

var noSchema simpleschema.Schema

func fromJSON(value any, schema *simpleschema.Schema) any {
	if schema == nil {
		schema = &noSchema
	}
	switch value := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(value))
		for name, field := range value {
			inner := schema.Values
			if inner == nil {
				inner = schema.Properties[name]
			}
			// To Kubernetes, a field that is null is absent.
			if field != nil {
				fields[name] = fromJSON(field, inner)
			}
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for at, item := range value {
			items[at] = fromJSON(item, schema.Items)
		}
		return items
	case json.Number:
		if whole, err := value.Int64(); err == nil && schema.Type != "number" {
			return whole
		}
		nearest, _ := value.Float64()
		return nearest
	}
	return value
}
