// Checks the types of expressions. That is done once, for the manifest, and never in a pass.

package expression

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"

	"homeostat-engines/kro/simpleschema"
)

// A Checker knows some variables, and notes the mistakes of each expression in its file.
type Checker struct {
	env     *cel.Env
	objects *objectTypes
	names   []string
}

// NewChecker returns one with no variables.
func NewChecker() Checker {
	objects := &objectTypes{environment().CELTypeProvider(), map[string]map[string]*cel.Type{}}
	return Checker{env: must(environment().Extend(cel.CustomTypeProvider(objects))), objects: objects}
}

// With returns a checker that knows one more variable.
func (c Checker) With(name string, of *cel.Type) Checker {
	return Checker{must(c.env.Extend(cel.Variable(name, of))), c.objects, append(slices.Clip(c.names), name)}
}

// TypeOf returns the type of the values that a schema allows.
func (c Checker) TypeOf(schema *simpleschema.Schema) *cel.Type {
	switch {
	case schema.Items != nil:
		return cel.ListType(c.TypeOf(schema.Items))
	case schema.Values != nil:
		return cel.MapType(cel.StringType, c.TypeOf(schema.Values))
	case len(schema.Properties) > 0:
		fields := map[string]*cel.Type{}
		for name, property := range schema.Properties {
			fields[name] = c.TypeOf(property)
		}
		return c.Object(fields)
	}
	scalars := map[string]*cel.Type{"string": cel.StringType, "integer": cel.IntType, "number": cel.DoubleType, "boolean": cel.BoolType}
	if scalar, isScalar := scalars[schema.Type]; isScalar {
		return scalar
	}
	return cel.DynType
}

// Object returns a type with these fields and no others. Those with the same fields are the same type.
func (c Checker) Object(fields map[string]*cel.Type) *cel.Type {
	name := "{" + strings.Join(slices.Sorted(maps.Keys(fields)), ", ") + "}"
	for {
		if other, isTaken := c.objects.fields[name]; !isTaken || maps.EqualFunc(other, fields, (*cel.Type).IsExactType) {
			c.objects.fields[name] = fields
			return cel.ObjectType(name)
		}
		name += "'"
	}
}

type objectTypes struct {
	types.Provider
	fields map[string]map[string]*cel.Type
}

func (o *objectTypes) FindStructType(name string) (*types.Type, bool) {
	if o.fields[name] == nil {
		return o.Provider.FindStructType(name)
	}
	return types.NewTypeTypeWithParam(cel.ObjectType(name)), true
}

func (o *objectTypes) FindStructFieldType(name, field string) (*types.FieldType, bool) {
	if o.fields[name] == nil {
		return o.Provider.FindStructFieldType(name, field)
	}
	of, found := o.fields[name][field]
	return &types.FieldType{Type: of}, found
}

// InTemplate checks an expression of a resource's template, and returns its type.
// That is dyn after a mistake, and an optional's is that of its value.
func (c Checker) InTemplate(e *Expression) *cel.Type {
	tree, issues := c.env.Parse(e.Text)
	if issues.Err() == nil {
		unescapeFields(tree.NativeRep())
		tree, issues = c.env.Check(tree)
	}
	if issues.Err() != nil {
		e.Failf("%s: %s", e, c.explain(issues.Errors()[0].Message, e))
		return cel.DynType
	}
	result := tree.OutputType()
	if result.TypeName() == "optional_type" {
		result = result.Parameters()[0]
	}
	if result.Kind() == types.BytesKind {
		e.Failf("%s gives bytes. Use string(...) or base64.encode(...)", e)
	} else if e.IsInText {
		c.expect(e, result, types.StringKind, notText)
	}
	return result
}

func (c Checker) explain(message string, e *Expression) string {
	for _, name := range e.Variables {
		if strings.HasPrefix(message, "undeclared reference to '"+name+"'") {
			return fmt.Sprintf("%s is not known here, only %s", name, strings.Join(c.names, ", "))
		}
	}
	return strings.TrimSuffix(message, " (in container '')")
}

// Check is InTemplate for any other place.
func (c Checker) Check(e *Expression) *cel.Type {
	if e.omits {
		e.Failf("%s: omit() can only leave out an optional field of a template", e)
	}
	return c.InTemplate(e)
}

func (Checker) expect(e *Expression, found *cel.Type, wanted types.Kind, complaint string) {
	if kind := found.Kind(); kind != wanted && kind != types.DynKind {
		e.Failf("%s "+complaint, e, found)
	}
}

// String checks an expression that must give one.
func (c Checker) String(e *Expression) {
	if found := c.Check(e); !e.IsInText {
		c.expect(e, found, types.StringKind, "gives %s, not a string")
	}
}

// Bool checks an expression that must give one.
func (c Checker) Bool(e *Expression) {
	c.expect(e, c.Check(e), types.BoolKind, notBool)
}

// List checks an expression that must give one, and returns the type of its items.
func (c Checker) List(e *Expression) *cel.Type {
	found := c.Check(e)
	if c.expect(e, found, types.ListKind, notList); found.Kind() != types.ListKind {
		return cel.DynType
	}
	return found.Parameters()[0]
}

// Conditions checks an expression that must give a condition, or a list of them.
func (c Checker) Conditions(e *Expression) {
	found := c.Check(e)
	if found.Kind() == types.ListKind {
		found = found.Parameters()[0]
	}
	c.expect(e, found, types.MapKind, "gives %s, not runtime.newCondition(...) or a list of those")
}

// Schema checks a template of a status, and returns a schema that has room for what it gives.
func (c Checker) Schema(t *Template) *simpleschema.Schema {
	if fields, isObject := t.root.(object); isObject {
		schema := &simpleschema.Schema{Type: "object", Properties: map[string]*simpleschema.Schema{}}
		for _, each := range fields {
			schema.Properties[each.name] = c.Schema(t.At(each.name))
		}
		return schema
	}
	if e := t.Standalone(); e != nil {
		return schemaOf(c.Check(e))
	}
	for _, e := range t.Expressions {
		c.Check(e)
	}
	if _, isText := t.root.(text); isText {
		return schemaOf(cel.StringType)
	}
	return schemaOf(cel.DynType)
}

func schemaOf(of *cel.Type) *simpleschema.Schema {
	switch of.Kind() {
	case types.StringKind, types.DurationKind, types.TimestampKind:
		return &simpleschema.Schema{Type: "string"}
	case types.IntKind, types.UintKind:
		return &simpleschema.Schema{Type: "integer"}
	case types.DoubleKind:
		return &simpleschema.Schema{Type: "number"}
	case types.BoolKind:
		return &simpleschema.Schema{Type: "boolean"}
	case types.ListKind:
		return &simpleschema.Schema{Type: "array", Items: schemaOf(of.Parameters()[0])}
	}
	return &simpleschema.Schema{PreserveUnknown: true}
}
