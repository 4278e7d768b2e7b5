// Functions on maps.

package library

import (
	"cmp"
	"slices"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

// Ordered names a function that gives a map its keys in order, and returns anything else as it is.
// No graph can spell the name.
const Ordered = "@ordered"

func mapFunctions() []cel.EnvOption {
	anyMap := cel.MapType(cel.TypeParamType("K"), cel.TypeParamType("V"))
	return []cel.EnvOption{
		method("merge", signature{anyMap, anyMap, anyMap}, func(args ...ref.Val) ref.Val {
			return merge(args[0], args[1], false)
		}),
		method("deepMerge", signature{cel.DynType, cel.DynType, cel.DynType}, func(args ...ref.Val) ref.Val {
			if !isMap(args[0]) || !isMap(args[1]) {
				return types.NewErr("deepMerge needs two maps")
			}
			return merge(args[0], args[1], true)
		}),
		function(Ordered, signature{cel.DynType, cel.DynType}, func(args ...ref.Val) ref.Val {
			if isMap(args[0]) {
				return orderedMap{args[0].(traits.Mapper)}
			}
			return args[0]
		}),
	}
}

func isMap(value ref.Val) bool {
	_, isMap := value.(traits.Mapper)
	return isMap
}

// merge lets the second map win.
func merge(first, second ref.Val, isDeep bool) ref.Val {
	merged := map[ref.Val]ref.Val{}
	for _, from := range []ref.Val{first, second} {
		for _, key := range Items(from) {
			value := from.(traits.Mapper).Get(key)
			if isDeep && isMap(merged[key]) && isMap(value) {
				value = merge(merged[key], value, true)
			}
			merged[key] = value
		}
	}
	return types.NewRefValMap(types.DefaultTypeAdapter, merged)
}

type orderedMap struct{ traits.Mapper }

func (m orderedMap) Iterator() traits.Iterator {
	keys := Items(m.Mapper)
	slices.SortFunc(keys, func(a, b ref.Val) int {
		order, _ := compare(a, b).(types.Int)
		return cmp.Or(cmp.Compare(a.Type().TypeName(), b.Type().TypeName()), int(order))
	})
	return types.NewRefValList(types.DefaultTypeAdapter, keys).Iterator()
}
