// CEL's values as those of a Kubernetes object.

package library

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"time"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

// Omitted is what omit() gives: the field or item that has it is left out.
type Omitted struct{}

var omitType = opaqueType[Omitted]{cel.OpaqueType("omit"), func(_, _ Omitted) int { return 0 }}

// BinaryMap takes a map of base64 text, such as a Secret's data. Each value is bytes, and the whole is still text.
func BinaryMap(encoded map[string]any) ref.Val {
	decoded := make(map[string]any, len(encoded))
	for key, value := range encoded {
		text, _ := value.(string)
		// The API server stores nothing but base64 there.
		decoded[key], _ = base64.StdEncoding.DecodeString(text)
	}
	return binaryMap{types.NewStringInterfaceMap(types.DefaultTypeAdapter, decoded), encoded}
}

type binaryMap struct {
	traits.Mapper
	encoded map[string]any
}

// ToJSON returns maps, lists and scalars, or [Omitted]. An optional without a value is null.
func ToJSON(value ref.Val) (any, error) {
	switch value := value.(type) {
	case types.Null:
		return nil, nil
	case types.Bool, types.Int, types.Uint, types.String, opaque[Omitted]:
		return value.Value(), nil
	case types.Double:
		if math.IsNaN(float64(value)) || math.IsInf(float64(value), 0) {
			return nil, fmt.Errorf("JSON has no number %v", value)
		}
		return float64(value), nil
	case types.Duration:
		return value.Duration.String(), nil
	case types.Timestamp:
		return value.UTC().Format(time.RFC3339), nil
	case types.Bytes:
		return nil, errors.New("bytes cannot go into an object. Use string(...) or base64.encode(...)")
	case *types.Optional:
		if !value.HasValue() {
			return nil, nil
		}
		return ToJSON(value.GetValue())
	case binaryMap:
		return value.encoded, nil
	case traits.Mapper:
		return mapToJSON(value)
	case traits.Lister:
		return listToJSON(value)
	}
	return nil, fmt.Errorf("a value of the type %s cannot go into an object", value.Type().TypeName())
}

func mapToJSON(from traits.Mapper) (map[string]any, error) {
	object := map[string]any{}
	for _, key := range Items(from) {
		name, isText := key.(types.String)
		if !isText {
			return nil, fmt.Errorf("an object's keys are strings, not %s", key.Type().TypeName())
		}
		value, err := ToJSON(from.Get(key))
		if err != nil {
			return nil, err
		}
		if value != (Omitted{}) {
			object[string(name)] = value
		}
	}
	return object, nil
}

func listToJSON(from traits.Lister) ([]any, error) {
	list := []any{}
	for _, item := range Items(from) {
		value, err := ToJSON(item)
		if err != nil {
			return nil, err
		}
		if value != (Omitted{}) {
			list = append(list, value)
		}
	}
	return list, nil
}
