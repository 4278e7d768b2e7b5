// Objects in API form, and their way to and from JSON.

package homeostat

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"strings"
)

// An Object is any JSON object. When the SDK decodes one, its numbers are [json.Number]s, so none is rounded.
//
// Its getters follow a path of keys, and give a zero value where the path leads to nothing of their type.
type Object map[string]any

// Get returns the value at path.
func (o Object) Get(path ...string) any {
	var value any = o
	for _, key := range path {
		value = asObject(value)[key]
	}
	return value
}

// Object returns the object at path. It is not a copy.
func (o Object) Object(path ...string) Object {
	return asObject(o.Get(path...))
}

// Objects returns the list of objects at path. They are not copies.
func (o Object) Objects(path ...string) []Object {
	switch list := o.Get(path...).(type) {
	case []Object:
		return list
	case []map[string]any:
		return each(list, func(item map[string]any) Object { return item })
	case []any:
		return each(list, asObject)
	}
	return nil
}

// Text returns the string at path.
func (o Object) Text(path ...string) string {
	text, _ := o.Get(path...).(string)
	return text
}

// Bool returns the boolean at path.
func (o Object) Bool(path ...string) bool {
	return o.Get(path...) == true
}

// Int returns the whole number at path.
func (o Object) Int(path ...string) int64 {
	found := o.Get(path...)
	if number, ok := found.(json.Number); ok {
		whole, _ := number.Int64()
		return whole
	}
	switch value := reflect.ValueOf(found); {
	case value.CanInt():
		return value.Int()
	case value.CanUint():
		return int64(value.Uint())
	case value.CanFloat():
		return int64(value.Float())
	}
	return 0
}

// Set puts value at path, which has at least one key, and makes the objects on the way.
// It replaces those that exist with copies, since one map of labels often serves in several places.
func (o Object) Set(value any, path ...string) {
	for _, key := range path[:len(path)-1] {
		inner := objectOf(o[key])
		o[key] = inner
		o = inner
	}
	o[path[len(path)-1]] = value
}

// Decode reads the object into any type that fits it. A nil object leaves into as it is.
func (o Object) Decode(into any) error {
	if o == nil {
		return nil
	}
	return decodeObject(encode(o), into)
}

// Ref names the object.
func (o Object) Ref() Ref {
	return Ref{o.Text("apiVersion"), o.Text("kind"), o.Text("metadata", "namespace"), o.Text("metadata", "name")}
}

// sparse drops the keys with zero values, which to the host mean nothing or something else than absence.
func (o Object) sparse() Object {
	for key, value := range o {
		if value == nil || reflect.ValueOf(value).IsZero() {
			delete(o, key)
		}
	}
	return o
}

// orNil is nil for an empty object, which sparse then drops.
func (o Object) orNil() Object {
	if len(o) == 0 {
		return nil
	}
	return o
}

func asObject(value any) Object {
	switch value := value.(type) {
	case Object:
		return value
	case map[string]any:
		return value
	case map[string]string:
		object := make(Object, len(value))
		for key, text := range value {
			object[key] = text
		}
		return object
	}
	return nil
}

// objectOf returns the fields of a map or a struct, in a map that the caller may change.
func objectOf(value any) Object {
	object := maps.Clone(asObject(value))
	if object == nil && value != nil {
		object = plain(value)
	}
	if object == nil {
		return Object{}
	}
	return object
}

// plain returns a deep copy of value, as decoding its JSON gives it.
func plain(value any) (object Object) {
	if decode(encode(value), &object) != nil {
		panic(fmt.Sprintf("a %T is not a JSON object", value))
	}
	return object
}

// encode panics for a value with no JSON form, such as a channel, which is a fault in the plugin.
func encode(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return strings.TrimSuffix(text.String(), "\n")
}

func decode(text string, into any) error {
	return decodeWith(json.NewDecoder(strings.NewReader(text)), into)
}

func decodeWith(decoder *json.Decoder, into any) error {
	decoder.UseNumber()
	err := decoder.Decode(into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		// The first word names the JSON type. The rest would quote the value, which may be a secret.
		found, _, _ := strings.Cut(mismatch.Value, " ")
		return fmt.Errorf("%s: this %s does not fit a Go %s", cmp.Or(mismatch.Field, "."), found, mismatch.Type)
	}
	return err
}

// decodeObject decodes an object of the cluster, with an error that is safe to show in an Event.
func decodeObject(text string, into any) error {
	err := decode(text, into)
	if err == nil {
		return nil
	}
	ref := parse(text).Ref()
	if ref.Kind == "Secret" {
		err = errors.New("it is not of the expected form")
	}
	what := "the object"
	if ref.Kind != "" {
		what = ref.String()
	}
	return &HostError{Reason: "Undecodable", Message: fmt.Sprintf("%s cannot be decoded: %s", what, err)}
}

// parse reads text from the host, which sends nothing but JSON. No text gives nil.
func parse(text string) Object {
	return asObject(parseValue(text))
}

func parseValue(text string) (value any) {
	if text != "" && decode(text, &value) != nil {
		panic("the host sent JSON that is nested too deeply")
	}
	return value
}
