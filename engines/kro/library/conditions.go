// runtime.newCondition and runtime.condition. A condition is a map of its four fields.

package library

import (
	"fmt"
	"slices"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

const newCondition = "runtime.newCondition"

var (
	conditionFields   = []string{"type", "status", "reason", "message"}
	conditionStatuses = []string{"True", "False", "Unknown"}
	builtInConditions = []string{"InstanceManaged", "GraphResolved", "ResourcesReady", "Ready"}
)

func conditions() []cel.EnvOption {
	condition := cel.MapType(cel.StringType, cel.StringType)
	return []cel.EnvOption{
		cel.Macros(cel.ReceiverMacro("newCondition", 1, quoteKeys), cel.ReceiverMacro("condition", 2, checkOwnCondition)),
		function(newCondition, signature{condition, condition}, func(args ...ref.Val) ref.Val { return complete(args[0]) }),
		function("runtime.condition", signature{cel.DynType, cel.StringType, condition}, findCondition),
	}
}

// CheckCondition returns what is wrong with these fields of a condition.
func CheckCondition(conditionType, status string) error {
	if conditionType == "" || !slices.Contains(conditionStatuses, status) {
		return fmt.Errorf("a condition needs a type, and one of the statuses %v", conditionStatuses)
	}
	return nil
}

// quoteKeys turns the bare keys of {type: ..., status: ...} into strings.
func quoteKeys(build cel.MacroExprFactory, target ast.Expr, args []ast.Expr) (ast.Expr, *common.Error) {
	if target.AsIdent() != "runtime" {
		return nil, nil
	}
	var entries []ast.EntryExpr
	var keys []string
	for _, entry := range args[0].AsMap().Entries() {
		key, value := entry.AsMapEntry().Key(), entry.AsMapEntry().Value()
		if !slices.Contains(conditionFields, key.AsIdent()) || slices.Contains(keys, key.AsIdent()) {
			return nil, build.NewError(key.ID(), fmt.Sprintf("the keys of a condition are %v, once each and without quotes", conditionFields))
		}
		if status, isLiteral := value.AsLiteral().(types.String); isLiteral && key.AsIdent() == "status" {
			if err := CheckCondition("any", string(status)); err != nil {
				return nil, build.NewError(value.ID(), err.Error())
			}
		}
		keys = append(keys, key.AsIdent())
		entries = append(entries, build.NewMapEntry(build.NewLiteral(types.String(key.AsIdent())), value, false))
	}
	if !slices.Contains(keys, "type") || !slices.Contains(keys, "status") {
		return nil, build.NewError(args[0].ID(), newCondition+" needs a map that is written out, with type and status")
	}
	return build.NewCall(newCondition, build.NewMap(entries...)), nil
}

// checkOwnCondition leaves the call as it is, unless it asks the instance for a condition that it cannot have.
func checkOwnCondition(build cel.MacroExprFactory, target ast.Expr, args []ast.Expr) (ast.Expr, *common.Error) {
	name, isLiteral := args[1].AsLiteral().(types.String)
	if target.AsIdent() == "runtime" && args[0].AsIdent() == "schema" && isLiteral && !slices.Contains(builtInConditions, string(name)) {
		return nil, build.NewError(args[1].ID(), fmt.Sprintf("only the conditions %v can be read from schema", builtInConditions))
	}
	return nil, nil
}

// field returns null where there is none.
func field(object ref.Val, key string) ref.Val {
	if mapper, isMap := object.(traits.Mapper); isMap {
		if value, found := mapper.Find(types.String(key)); found {
			return value
		}
	}
	return types.NullValue
}

// complete returns the four fields of a condition, with empty text for those that it lacks.
func complete(condition ref.Val) ref.Val {
	fields := map[string]string{}
	for _, key := range conditionFields {
		switch value := field(condition, key).(type) {
		case types.String:
			fields[key] = string(value)
		case types.Null:
			fields[key] = ""
		default:
			return types.NewErr("a condition's %s must be a string", key)
		}
	}
	return types.NewStringStringMap(types.DefaultTypeAdapter, fields)
}

func findCondition(args ...ref.Val) ref.Val {
	if list, isList := field(field(args[0], "status"), "conditions").(traits.Lister); isList {
		for _, condition := range Items(list) {
			if field(condition, "type").Equal(args[1]) == types.True {
				return complete(condition)
			}
		}
	}
	return complete(types.NullValue)
}
