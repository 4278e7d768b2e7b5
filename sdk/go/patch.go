// Turns an edit of a typed object into a JSON Patch that leaves alone what the type does not know.

package homeostat

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// changedKeys is sorted.
func changedKeys(before, after Object) (keys []string) {
	all := objectOf(before)
	maps.Copy(all, after)
	for key := range all {
		_, was := before[key]
		if _, is := after[key]; was != is || !reflect.DeepEqual(before[key], after[key]) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// rebase returns original with the edit that turned before into after, which are its type's view of it.
func rebase(original, before, after any) any {
	if reflect.DeepEqual(before, after) {
		return original
	}
	if fields, edited := maps.Clone(asObject(original)), asObject(after); fields != nil && edited != nil {
		for _, key := range changedKeys(asObject(before), edited) {
			if fields[key] = rebase(fields[key], asObject(before)[key], edited[key]); edited[key] == nil {
				delete(fields, key)
			}
		}
		return map[string]any(fields)
	}
	items, _ := original.([]any)
	known, _ := before.([]any)
	edited, isList := after.([]any)
	if !isList || len(items) != len(known) {
		return after
	}
	merged := slices.Clone(edited)
	for to, from := range sources(known, edited) {
		merged[to] = rebase(items[from], known[from], edited[to])
	}
	return merged
}

// sources gives, for each object in edited, the place in known of the one that it was made from, if any.
func sources(known, edited []any) map[int]int {
	found, taken := map[int]int{}, map[int]bool{}
	const signs = 5
	for sign := range signs {
		for to := range edited {
			for from := range known {
				before, after := asObject(known[from]), asObject(edited[to])
				if _, isFound := found[to]; isFound || taken[from] || before == nil || after == nil {
					continue
				}
				changed, inPlace := changedKeys(before, after), from == to && len(known) == len(edited)
				isEqual, isNamesake := len(changed) == 0, !slices.Contains(changed, "name")
				// The surest signs go first.
				if [signs]bool{
					inPlace && isEqual, isEqual, isNamesake && after.Text("name") != "", inPlace && isNamesake, len(changed) == 1,
				}[sign] {
					found[to], taken[from] = from, true
				}
			}
		}
	}
	return found
}

// between returns the operations that turn from into to.
func between(path string, from, to any) (patch []Object) {
	add := func(path string, value any) { patch = append(patch, Object{"op": "add", "path": path, "value": value}) }
	remove := func(path string) { patch = append(patch, Object{"op": "remove", "path": path}) }
	had, wasList := from.([]any)
	has, isList := to.([]any)
	switch before, after := asObject(from), asObject(to); {
	case before != nil && after != nil:
		for _, key := range changedKeys(before, after) {
			place := path + "/" + strings.ReplaceAll(strings.ReplaceAll(key, "~", "~0"), "/", "~1")
			if _, is := after[key]; !is {
				remove(place)
			} else if _, was := before[key]; !was {
				add(place, after[key])
			} else {
				patch = append(patch, between(place, before[key], after[key])...)
			}
		}
	case wasList && isList:
		// With the common end set aside, an insertion anywhere is one operation.
		for len(had) > 0 && len(has) > 0 && reflect.DeepEqual(had[len(had)-1], has[len(has)-1]) {
			had, has = had[:len(had)-1], has[:len(has)-1]
		}
		for at, item := range has {
			if place := fmt.Sprintf("%s/%d", path, at); at < len(had) {
				patch = append(patch, between(place, had[at], item)...)
			} else {
				add(place, item)
			}
		}
		for at := len(had) - 1; at >= len(has); at-- {
			remove(fmt.Sprintf("%s/%d", path, at))
		}
	case !reflect.DeepEqual(from, to):
		return []Object{{"op": "replace", "path": path, "value": to}}
	}
	return patch
}
