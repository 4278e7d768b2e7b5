// Hands each call of a function with a random result to the caller of Render, which decides what it returns.

package render

import (
	"encoding/base64"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"text/template"
)

// A Draw answers a [Call].
type Draw func(Call) (Value, error)

// A Value is the result of a [Call]. Only a certificate has a Key.
type Value struct {
	Text string `json:"text"`
	Key  string `json:"key,omitempty"`
}

// A Class says what a function makes.
type Class string

// The values of [Class].
const (
	Random      Class = "random"
	Number      Class = "number"
	Scrambled   Class = "scrambled"
	Hash        Class = "hash"
	PrivateKey  Class = "key"
	Certificate Class = "certificate"
)

var classes = map[string]Class{
	"randAlphaNum": Random, "randAlpha": Random, "randNumeric": Random, "randAscii": Random, "randBytes": Random, "uuidv4": Random,
	"randInt": Number, "shuffle": Scrambled, "encryptAES": Scrambled, "bcrypt": Hash, "htpasswd": Hash, "genPrivateKey": PrivateKey,
	"genCA": Certificate, "genSelfSignedCert": Certificate, "genSignedCert": Certificate,
	"genCAWithKey": Certificate, "genSelfSignedCertWithKey": Certificate, "genSignedCertWithKey": Certificate,
}

// A Call is one use of a function with a random result.
type Call struct {
	// ID has the file, the function and a count. It is the same in two renders that take the same branches.
	ID    string
	Class Class
	// Sizes are the arguments that are lengths, bounds or days, and Inputs the others. A certificate is a [Value].
	Sizes  []int
	Inputs []any

	function  reflect.Value
	arguments []reflect.Value
}

// Generate runs sprig's function.
func (c Call) Generate() (Value, error) {
	results := c.function.Call(c.arguments)
	if len(results) == 2 && !results[1].IsNil() {
		return Value{}, results[1].Interface().(error)
	}
	return valueOf(results[0]), nil
}

// StandIn is a result that is quick to make. It is unique, but for a [Number].
func (c Call) StandIn() (Value, error) {
	const shortest = 12
	switch {
	case c.Class == Random && len(c.Sizes) == 1 && 0 < c.Sizes[0] && c.Sizes[0] < shortest:
		c.arguments = []reflect.Value{reflect.ValueOf(shortest)}
		return c.Generate()
	case c.Class == Random, c.Class == Number, c.Class == Scrambled:
		return c.Generate()
	case c.Class == Certificate:
		return Value{standInPrefix + Digest(c.ID), standInPrefix + Digest(c.ID, "key")}, nil
	}
	return Value{Text: standInPrefix + Digest(c.ID)}, nil
}

const standInPrefix = "standin"

type drawScope struct {
	file   string
	counts map[string]int
}

func newDrawScope(file string) *drawScope {
	return &drawScope{file, map[string]int{}}
}

// routeDraws goes by reflection, since sprig does not export the type of its certificates.
func (r *Renderer) routeDraws(functions template.FuncMap) {
	for name, class := range classes {
		functions[name] = wrap(functions[name], func(call Call) (Value, error) {
			r.scope.counts[name]++
			call.ID, call.Class = fmt.Sprint(r.scope.file, " ", name, " ", r.scope.counts[name]), class
			return r.draw(call)
		})
	}
	functions["buildCustomCert"] = wrap(functions["buildCustomCert"], func(call Call) (Value, error) {
		certificate, _ := base64.StdEncoding.DecodeString(call.Inputs[0].(string))
		key, _ := base64.StdEncoding.DecodeString(call.Inputs[1].(string))
		if given := (Value{string(certificate), string(key)}); given.isStandIn() {
			return given, nil
		}
		return call.Generate()
	})
}

func (v Value) isStandIn() bool {
	return strings.HasPrefix(v.Text, standInPrefix) || strings.HasPrefix(v.Key, standInPrefix)
}

// wrap returns a function with the arguments and the result of the given one, and an error, that draw answers.
func wrap(function any, draw Draw) any {
	original := reflect.ValueOf(function)
	result, failure := original.Type().Out(0), reflect.TypeFor[error]()
	signature := reflect.FuncOf(slices.Collect(original.Type().Ins()), []reflect.Type{result, failure}, false)
	return reflect.MakeFunc(signature, func(arguments []reflect.Value) []reflect.Value {
		call := Call{function: original, arguments: arguments}
		for _, argument := range arguments {
			switch argument.Kind() {
			case reflect.Int:
				call.Sizes = append(call.Sizes, int(argument.Int()))
			case reflect.Struct:
				call.Inputs = append(call.Inputs, valueOf(argument))
			default:
				call.Inputs = append(call.Inputs, argument.Interface())
			}
		}
		value, err := draw(call)
		return []reflect.Value{value.as(result), reflect.ValueOf(&err).Elem()}
	}).Interface()
}

func valueOf(result reflect.Value) Value {
	if result.Kind() == reflect.Struct {
		return Value{result.FieldByName("Cert").String(), result.FieldByName("Key").String()}
	}
	return Value{Text: fmt.Sprint(result.Interface())}
}

func (v Value) as(t reflect.Type) reflect.Value {
	switch t.Kind() {
	case reflect.Struct:
		return reflect.ValueOf(struct{ Cert, Key string }{v.Text, v.Key}).Convert(t)
	case reflect.Int:
		number, _ := strconv.Atoi(v.Text)
		return reflect.ValueOf(number)
	}
	return reflect.ValueOf(v.Text)
}
