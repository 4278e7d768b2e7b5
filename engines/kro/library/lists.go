// Functions on lists.

package library

import (
	"slices"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

func lists() []cel.EnvOption {
	item := cel.TypeParamType("T")
	list := cel.ListType(item)
	return []cel.EnvOption{
		method("sum", signature{list, item}, sum),
		method("min", signature{list, item}, extreme(types.IntNegOne)),
		method("max", signature{list, item}, extreme(types.IntOne)),
		method("isSorted", signature{list, cel.BoolType}, isSorted),
		method("indexOf", signature{list, item, cel.IntType}, func(args ...ref.Val) ref.Val {
			return types.Int(slices.IndexFunc(Items(args[0]), func(it ref.Val) bool { return it.Equal(args[1]) == types.True }))
		}),
		method("lastIndexOf", signature{list, item, cel.IntType}, func(args ...ref.Val) ref.Val {
			for at, it := range slices.Backward(Items(args[0])) {
				if it.Equal(args[1]) == types.True {
					return types.Int(at)
				}
			}
			return types.IntNegOne
		}),
		function("lists.setAtIndex", signature{list, cel.IntType, item, list}, splice(1)),
		function("lists.insertAtIndex", signature{list, cel.IntType, item, list}, splice(0)),
		function("lists.removeAtIndex", signature{list, cel.IntType, list}, splice(1)),
	}
}

// Items returns those of a list, or the keys of a map.
func Items(value ref.Val) (items []ref.Val) {
	for iterator := value.(traits.Iterable).Iterator(); iterator.HasNext() == types.True; {
		items = append(items, iterator.Next())
	}
	return items
}

func sum(args ...ref.Val) ref.Val {
	items := Items(args[0])
	if len(items) == 0 {
		return types.IntZero
	}
	total := items[0]
	for _, item := range items[1:] {
		adder, canAdd := total.(traits.Adder)
		if !canAdd {
			return types.MaybeNoSuchOverloadErr(total)
		}
		total = adder.Add(item)
	}
	return total
}

func compare(first, second ref.Val) ref.Val {
	if comparer, canCompare := first.(traits.Comparer); canCompare {
		return comparer.Compare(second)
	}
	return types.MaybeNoSuchOverloadErr(first)
}

// extreme gives the item that compares to all others in this way.
func extreme(wanted types.Int) implementation {
	return func(args ...ref.Val) ref.Val {
		items := Items(args[0])
		if len(items) == 0 {
			return types.NewErr("an empty list has no min or max")
		}
		best := items[0]
		for _, item := range items[1:] {
			if order := compare(item, best); types.IsError(order) {
				return order
			} else if order == wanted {
				best = item
			}
		}
		return best
	}
}

func isSorted(args ...ref.Val) ref.Val {
	for items := Items(args[0]); len(items) > 1; items = items[1:] {
		if order := compare(items[0], items[1]); types.IsError(order) {
			return order
		} else if order == types.IntOne {
			return types.False
		}
	}
	return types.True
}

// splice takes a list and an index, and puts any further argument in place of so many items there.
func splice(removed int) implementation {
	return func(args ...ref.Val) ref.Val {
		items, at := Items(args[0]), asInt(args[1])
		if at < 0 || at > int64(len(items)-removed) {
			return types.NewErr("a list of %d items has no index %d", len(items), at)
		}
		return types.NewRefValList(types.DefaultTypeAdapter, slices.Replace(items, int(at), int(at)+removed, args[2:]...))
	}
}
