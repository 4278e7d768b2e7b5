// Kubernetes' functions on quantities such as 500m or 1Gi.

package library

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
)

func quantities() []cel.EnvOption {
	of := opaqueType[*big.Rat]{cel.OpaqueType("Quantity"), (*big.Rat).Cmp}
	isInteger := func(it *big.Rat) bool { return it.IsInt() && it.Num().IsInt64() }
	options := append(of.parsers("quantity", "isQuantity", parseQuantity),
		of.getter("sign", cel.IntType, func(it *big.Rat) any { return it.Sign() }),
		// Kubernetes documents the method, and declares the function.
		function("sign", signature{of.Type, cel.IntType}, func(args ...ref.Val) ref.Val {
			return types.Int(of.unwrap(args[0]).Sign())
		}),
		of.getter("isInteger", cel.BoolType, func(it *big.Rat) any { return isInteger(it) }),
		of.getter("asInteger", cel.IntType, func(it *big.Rat) any {
			if !isInteger(it) {
				return types.NewErr("the quantity is not an integer")
			}
			return it.Num().Int64()
		}),
		of.getter("asApproximateFloat", cel.DoubleType, func(it *big.Rat) any {
			nearest, _ := it.Float64()
			return nearest
		}),
	)
	arithmetic := func(name string, operate func(result, a, b *big.Rat) *big.Rat) {
		options = append(options,
			method(name, signature{of.Type, of.Type, of.Type}, func(args ...ref.Val) ref.Val {
				return of.wrap(operate(new(big.Rat), of.unwrap(args[0]), of.unwrap(args[1])), nil)
			}),
			method(name, signature{of.Type, cel.IntType, of.Type}, func(args ...ref.Val) ref.Val {
				return of.wrap(operate(new(big.Rat), of.unwrap(args[0]), big.NewRat(asInt(args[1]), 1)), nil)
			}),
		)
	}
	arithmetic("add", (*big.Rat).Add)
	arithmetic("sub", (*big.Rat).Sub)
	return append(options, of.comparisons()...)
}

func parseQuantity(text string) (*big.Rat, error) {
	suffix := strings.TrimLeft(text, "+-0123456789.")
	value, isNumber := new(big.Rat).SetString(strings.TrimSuffix(text, suffix))
	factor, isSuffix := new(big.Rat).SetString(factorOf(suffix))
	if !isNumber || !isSuffix {
		return nil, fmt.Errorf("%q is not a quantity", text)
	}
	return value.Mul(value, factor), nil
}

// factorOf returns a number as big.Rat reads it, or no text.
func factorOf(suffix string) string {
	const decimal, binary = "num kMGTPE", "KMGTPE"
	switch {
	case suffix == "":
		return "1"
	case len(suffix) == 1 && suffix != " " && strings.Contains(decimal, suffix):
		return "1e" + strconv.Itoa(3*strings.Index(decimal, suffix)-9)
	case suffix[1:] == "i" && strings.Contains(binary, suffix[:1]):
		return strconv.Itoa(1 << (10*strings.Index(binary, suffix[:1]) + 10))
	}
	if _, err := strconv.ParseInt(suffix[1:], 10, 8); err == nil && strings.EqualFold(suffix[:1], "e") {
		return "1" + suffix
	}
	return ""
}
