// The scalar fields of objects, under names that stay the same when others are added.

package stable

import (
	"strconv"
	"strings"

	"homeostat-engines/helm/render"
)

type fields map[string]field

type field struct {
	value any
	set   func(any)
}

// fieldsOf leaves out CRDs, which are large and hold nothing random.
func fieldsOf(objects []render.Object, home string) fields {
	all := fields{}
	for _, object := range objects {
		if ref := object.Ref(); ref.Kind != "CustomResourceDefinition" {
			// In the cluster, an object has its parent's namespace or none, whichever the chart wrote.
			if ref.Namespace == home {
				ref.Namespace = ""
			}
			all.add(ref.Kind+"/"+ref.Namespace+"/"+ref.Name, map[string]any(object.Object), nil)
		}
	}
	return all
}

func (f fields) add(name string, value any, set func(any)) {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			f.add(name+"\n"+key, inner, func(to any) { value[key] = to })
		}
	case []any:
		seen := map[string]int{}
		for at, inner := range value {
			key := keyOf(inner)
			seen[key]++
			f.add(name+"\n"+key+" "+strconv.Itoa(seen[key]), inner, func(to any) { value[at] = to })
		}
	case nil:
	default:
		f[name] = field{value, set}
	}
}

// keyOf tells an item of a list from the others: by its name, or as a flag. Without either it has only its position.
func keyOf(item any) (key string) {
	switch item := item.(type) {
	case map[string]any:
		key, _ = item["name"].(string)
	case string:
		if flag, _, hasValue := strings.Cut(item, "="); hasValue && strings.HasPrefix(flag, "-") {
			key = flag
		}
	}
	return key
}
