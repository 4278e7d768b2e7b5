// Package library has the functions that kro adds to CEL.
//
// Those of Kubernetes are written here too: its own package would bring in the API server's, and every pass would
// initialise them.
package library

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/ext"
)

// Options declares all of them.
func Options() []cel.EnvOption {
	extensions := []cel.EnvOption{
		cel.OptionalTypes(), ext.TwoVarComprehensions(), ext.Lists(), ext.Strings(), ext.Bindings(), ext.Encoders(),
		ext.Network(),
	}
	return slices.Concat(extensions, lists(), mapFunctions(), text(), urls(), quantities(), versions(), conditions())
}

// A signature has the types of the arguments, and then that of the result.
type signature []*cel.Type

// An implementation is only called with arguments of the types in its signature.
type implementation = func(args ...ref.Val) ref.Val

func function(name string, of signature, run implementation) cel.EnvOption {
	return cel.Function(name, cel.Overload(of.id(name), of[:len(of)-1], of[len(of)-1], cel.FunctionBinding(run)))
}

// method is called on its first argument.
func method(name string, of signature, run implementation) cel.EnvOption {
	return cel.Function(name, cel.MemberOverload(of.id("method_"+name), of[:len(of)-1], of[len(of)-1], cel.FunctionBinding(run)))
}

func (s signature) id(name string) string {
	parts := []string{"kro", name}
	for _, each := range s {
		parts = append(parts, each.TypeName())
	}
	return strings.Join(parts, "_")
}

func asString(value ref.Val) string {
	return string(value.(types.String))
}

func asInt(value ref.Val) int64 {
	return int64(value.(types.Int))
}

// An opaqueType is one whose values are parsed from text, and are only of use to its methods.
type opaqueType[T any] struct {
	*cel.Type
	compare func(T, T) int
}

type opaque[T any] struct {
	of    opaqueType[T]
	value T
}

func (t opaqueType[T]) wrap(value T, err error) ref.Val {
	if err != nil {
		return types.WrapErr(err)
	}
	return opaque[T]{t, value}
}

func (opaqueType[T]) unwrap(value ref.Val) T {
	return value.(opaque[T]).value
}

// parsers declares one function that makes a value from text, and one that tells whether it can.
func (t opaqueType[T]) parsers(name, test string, parse func(string) (T, error)) []cel.EnvOption {
	return []cel.EnvOption{
		function(name, signature{cel.StringType, t.Type}, func(args ...ref.Val) ref.Val {
			return t.wrap(parse(asString(args[0])))
		}),
		function(test, signature{cel.StringType, cel.BoolType}, func(args ...ref.Val) ref.Val {
			_, err := parse(asString(args[0]))
			return types.Bool(err == nil)
		}),
	}
}

func (t opaqueType[T]) getter(name string, result *cel.Type, get func(T) any) cel.EnvOption {
	return method(name, signature{t.Type, result}, func(args ...ref.Val) ref.Val {
		return types.DefaultTypeAdapter.NativeToValue(get(t.unwrap(args[0])))
	})
}

func (t opaqueType[T]) comparisons() []cel.EnvOption {
	order := func(args []ref.Val) int { return t.compare(t.unwrap(args[0]), t.unwrap(args[1])) }
	test := signature{t.Type, t.Type, cel.BoolType}
	return []cel.EnvOption{
		method("isLessThan", test, func(args ...ref.Val) ref.Val { return types.Bool(order(args) < 0) }),
		method("isGreaterThan", test, func(args ...ref.Val) ref.Val { return types.Bool(order(args) > 0) }),
		method("compareTo", signature{t.Type, t.Type, cel.IntType}, func(args ...ref.Val) ref.Val { return types.Int(order(args)) }),
	}
}

func (o opaque[T]) ConvertToNative(to reflect.Type) (any, error) {
	return nil, fmt.Errorf("a %s is no %s", o.of.TypeName(), to)
}

func (o opaque[T]) ConvertToType(to ref.Type) ref.Val {
	if to == types.TypeType {
		return o.of.Type
	}
	return types.NewErr("a %s is no %s", o.of.TypeName(), to.TypeName())
}

func (o opaque[T]) Equal(other ref.Val) ref.Val {
	same, isSame := other.(opaque[T])
	return types.Bool(isSame && o.of.compare(o.value, same.value) == 0)
}

func (o opaque[T]) Type() ref.Type { return o.of.Type }
func (o opaque[T]) Value() any     { return o.value }
