// Derives the structural schema that the API server demands from a Go type, as encoding/json treats it.

package homeostat

import (
	"cmp"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"
)

const (
	preserveUnknown = "x-kubernetes-preserve-unknown-fields"
	intOrString     = "x-kubernetes-int-or-string"
)

// A Schemer is a type that gives its own OpenAPI schema in a [CRD]. It is asked through its zero value.
type Schemer interface {
	Schema() Object
}

// kubernetesScalar is how Quantity, IntOrString and Time of k8s.io/apimachinery describe themselves.
type kubernetesScalar interface {
	OpenAPISchemaType() []string
	OpenAPISchemaFormat() string
}

type kubernetesUnion interface {
	OpenAPIV3OneOfTypes() []string
}

func resourceSchema(resource reflect.Type, description string) (Object, error) {
	if resource != nil && resource.Kind() == reflect.Pointer {
		resource = resource.Elem()
	}
	if resource == nil || resource.Kind() != reflect.Struct {
		return nil, errors.New("its Type must be a struct, such as homeostat.Custom[Spec, Status]{}")
	}
	root, properties := Object{"type": "object", "description": description}, Object{}
	var required []string
	for _, field := range jsonFields(resource) {
		if slices.Contains([]string{"apiVersion", "kind", "metadata"}, field.name) {
			continue
		}
		schema, err := field.schema(nil)
		if err != nil {
			return nil, err
		}
		isRequired := field.isRequired()
		switch field.name {
		case "spec":
			// Either way a stored object has a spec, with all its defaults.
			if isRequired = schema["required"] != nil || schema["x-kubernetes-validations"] != nil; !isRequired {
				schema["default"] = Object{}
			}
			if description != "" && schema["description"] == nil {
				schema["description"] = description
			}
		case "status":
			if field.Type.Size() == 0 {
				continue
			}
			isRequired = false
			dropDefaults(schema)
		}
		if properties[field.name] = schema; isRequired {
			required = append(required, field.name)
		}
	}
	root["properties"], root["required"] = properties, required
	return root.sparse(), nil
}

// dropDefaults is for a status: the server would fill them in on every read, and it would never be as planned.
func dropDefaults(schema Object) {
	if schema == nil {
		return
	}
	delete(schema, "default")
	for _, property := range schema.Object("properties") {
		dropDefaults(asObject(property))
	}
	dropDefaults(schema.Object("items"))
	dropDefaults(schema.Object("additionalProperties"))
}

// schemaOf is given the types that t lies within, to notice one that lies within itself.
func schemaOf(t reflect.Type, within []reflect.Type) (Object, error) {
	if t.Kind() == reflect.Pointer {
		return schemaOf(t.Elem(), within)
	}
	if schema := specialSchema(t); schema != nil {
		return schema, nil
	}
	if slices.Contains(within, t) {
		return anyValue(), nil
	}
	within = append(within, t)
	switch t.Kind() {
	case reflect.Bool:
		return Object{"type": "boolean"}, nil
	case reflect.String:
		return Object{"type": "string"}, nil
	case reflect.Float32, reflect.Float64:
		return Object{"type": "number"}, nil
	case reflect.Interface:
		return anyValue(), nil
	case reflect.Struct:
		return structSchema(t, within)
	case reflect.Map:
		if t.Elem().Kind() == reflect.Interface {
			return Object{"type": "object", preserveUnknown: true}, nil
		}
		values, err := schemaOf(t.Elem(), within)
		return Object{"type": "object", "additionalProperties": values}, err
	case reflect.Slice, reflect.Array:
		if t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8 {
			return Object{"type": "string", "format": "byte"}, nil
		}
		items, err := schemaOf(t.Elem(), within)
		return Object{"type": "array", "items": items}, err
	}
	if zero := reflect.Zero(t); zero.CanInt() || zero.CanUint() {
		return integerSchema(t.Bits(), zero.CanInt()), nil
	}
	return nil, fmt.Errorf("a %s has no JSON form", t)
}

func anyValue() Object {
	return Object{preserveUnknown: true, "nullable": true}
}

// specialSchema is nil for a type whose JSON follows from its structure.
func specialSchema(t reflect.Type) Object {
	switch value := reflect.New(t).Interface().(type) {
	case Schemer:
		return plain(value.Schema())
	case *time.Time:
		return Object{"type": "string", "format": "date-time"}
	case *json.Number:
		return Object{"type": "number"}
	case kubernetesUnion:
		return Object{intOrString: true}
	case kubernetesScalar:
		return Object{"type": cmp.Or(value.OpenAPISchemaType()...), "format": value.OpenAPISchemaFormat()}.sparse()
	case json.Marshaler, json.Unmarshaler:
		return anyValue()
	case encoding.TextMarshaler, encoding.TextUnmarshaler:
		return Object{"type": "string"}
	}
	return nil
}

// integerSchema gives bounds to the types that are narrower than the server's two formats.
func integerSchema(bits int, signed bool) Object {
	schema := Object{"type": "integer", "format": "int64"}
	if bits < 32 || bits == 32 && signed {
		schema["format"] = "int32"
	}
	switch {
	case !signed && bits < 64:
		schema["minimum"], schema["maximum"] = 0, uint64(math.MaxUint64)>>(64-bits)
	case !signed:
		schema["minimum"] = 0
	case bits < 32:
		schema["minimum"], schema["maximum"] = -1<<(bits-1), 1<<(bits-1)-1
	}
	return schema
}

func structSchema(t reflect.Type, within []reflect.Type) (Object, error) {
	properties := Object{}
	var required []string
	for _, field := range jsonFields(t) {
		schema, err := field.schema(within)
		if err != nil {
			return nil, err
		}
		if properties[field.name] = schema; field.isRequired() {
			required = append(required, field.name)
		}
	}
	return Object{"type": "object", "properties": properties.orNil(), "required": required}.sparse(), nil
}

type jsonField struct {
	reflect.StructField
	name    string
	options []string
}

// jsonFields lists a struct's fields, with those of embedded structs unless one of its own hides them.
func jsonFields(t reflect.Type) []jsonField {
	var own, promoted []jsonField
	for i := range t.NumField() {
		field := t.Field(i)
		tag := strings.Split(field.Tag.Get("json"), ",")
		inner := field.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		switch {
		case field.Tag.Get("json") == "-":
		case field.Anonymous && tag[0] == "" && inner.Kind() == reflect.Struct:
			if inner != t {
				promoted = append(promoted, jsonFields(inner)...)
			}
		case field.IsExported():
			own = append(own, jsonField{field, cmp.Or(tag[0], field.Name), tag[1:]})
		}
	}
	for _, field := range promoted {
		if !slices.ContainsFunc(own, func(other jsonField) bool { return other.name == field.name }) {
			own = append(own, field)
		}
	}
	return own
}

func (f jsonField) isRequired() bool {
	_, hasDefault := f.Tag.Lookup("default")
	isOmitted := slices.Contains(f.options, "omitempty") || slices.Contains(f.options, "omitzero")
	return !hasDefault && !isOmitted && f.Type.Kind() != reflect.Pointer
}

func (f jsonField) schema(within []reflect.Type) (Object, error) {
	schema, err := schemaOf(f.Type, within)
	if err == nil {
		if slices.Contains(f.options, "string") {
			schema = Object{"type": "string"}
		}
		err = addTags(schema, f.Tag)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.name, err)
	}
	return schema, nil
}

func addTags(schema Object, tags reflect.StructTag) (err error) {
	value := func(keyword, text string, isText bool) any {
		if isText {
			return text
		}
		if !json.Valid([]byte(text)) {
			err = fmt.Errorf("the tag %s:%q does not hold JSON", keyword, text)
			return nil
		}
		return parseValue(text)
	}
	isText := schema["type"] == "string"
	const keywords = "description format pattern default enum rule minimum maximum multipleOf " +
		"minLength maxLength minItems maxItems minProperties maxProperties schema"
	for _, keyword := range strings.Fields(keywords) {
		text, found := tags.Lookup(keyword)
		if !found {
			continue
		}
		switch keyword {
		case "description", "format", "pattern":
			schema[keyword] = text
		case "default":
			schema[keyword] = value(keyword, text, isText || schema[intOrString] == true && !json.Valid([]byte(text)))
		case "enum":
			schema[keyword] = each(strings.Split(text, ","), func(one string) any { return value(keyword, one, isText) })
		case "rule":
			schema["x-kubernetes-validations"] = []Object{{"rule": text}}
		case "schema":
			more := asObject(value(keyword, text, false))
			if more == nil {
				return fmt.Errorf("the tag schema:%q does not hold a JSON object", text)
			}
			maps.Copy(schema, more)
		default:
			schema[keyword] = value(keyword, text, false)
		}
	}
	return err
}
