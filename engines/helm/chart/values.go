// Lays a release's values over the defaults of a chart and its subcharts.

package chart

import (
	"fmt"
	"maps"
	"strings"

	"sigs.k8s.io/yaml"
)

// Values is a tree of maps, lists and scalars. Its numbers are float64, as those of a values file are in Helm.
type Values = map[string]any

// nulls says what becomes of a null. It stays while values are passed on, and in the end removes its default.
type nulls bool

const (
	keepNulls   nulls = true
	removeNulls nulls = false
)

// Documents splits a YAML stream as Helm does.
func Documents(text string) []string {
	return strings.Split("\n"+strings.TrimLeft(text, " \t\r\n"), "\n---")
}

func parseValues(text string) (Values, error) {
	all := Values{}
	// Without trimming, so that an error's line is the file's.
	for document := range strings.SplitSeq(text, "\n---") {
		var values Values
		if err := yaml.Unmarshal([]byte(document+"\n"), &values); err != nil {
			return nil, err
		}
		if values != nil {
			all = fill(values, all, keepNulls)
		}
	}
	return all, nil
}

// Copy returns a copy that shares no map or list with value.
func Copy[T any](value T) T {
	var copied any
	switch value := any(value).(type) {
	case Values:
		table := make(Values, len(value))
		for key, item := range value {
			table[key] = Copy(item)
		}
		copied = table
	case []any:
		list := make([]any, len(value))
		for at, item := range value {
			list[at] = Copy(item)
		}
		copied = list
	}
	if copied == nil {
		return value
	}
	return copied.(T)
}

// At returns the value at a path with dots, or nil.
func At(values Values, path string) any {
	var value any = values
	for key := range strings.SplitSeq(path, ".") {
		table, _ := value.(Values)
		value = table[key]
	}
	return value
}

// fill adds to values what only defaults has, at any depth, and returns values.
func fill(values, defaults Values, mode nulls) Values {
	for key, fallback := range defaults {
		given, isGiven := values[key]
		table, isTable := given.(Values)
		fallbackTable, hasTable := fallback.(Values)
		switch {
		case !isGiven:
			values[key] = fallback
		case given == nil && fallback != nil && mode == removeNulls:
			delete(values, key)
		case isTable && hasTable:
			fill(table, fallbackTable, mode)
		}
	}
	return values
}

func dropNulls(values Values) {
	for key, value := range values {
		if value == nil {
			delete(values, key)
		} else if table, isTable := value.(Values); isTable {
			dropNulls(table)
		}
	}
}

// complete adds the chart's defaults to values, and gives each subchart its part and the globals.
func (c *Chart) complete(values Values, mode nulls) error {
	for key, fallback := range Copy(c.Defaults) {
		given, isGiven := values[key]
		table, isTable := given.(Values)
		fallbackTable, hasTable := fallback.(Values)
		inner := mode
		if isGiven && c.subchart(key) != nil {
			// These nulls are for the subchart's defaults.
			inner = keepNulls
		}
		if inner == removeNulls {
			dropNulls(fallbackTable)
		}
		switch {
		case given == nil && mode == removeNulls && (isGiven || fallback == nil):
			delete(values, key)
		case !isGiven:
			values[key] = fallback
		case isTable && hasTable:
			fill(table, fallbackTable, inner)
		}
	}
	for _, subchart := range c.Subcharts {
		part, isTable := tableAt(values, subchart.Name)
		if !isTable {
			return fmt.Errorf("the value %s must be a map, since it holds the values of that subchart", subchart.Name)
		}
		values[subchart.Name] = part
		passGlobals(values, part)
		if err := subchart.complete(part, mode); err != nil {
			return err
		}
	}
	return nil
}

// tableAt gives an empty map for a key that is absent.
func tableAt(values Values, key string) (table Values, isTable bool) {
	value, found := values[key]
	if !found {
		return Values{}, true
	}
	table, isTable = value.(Values)
	return table, isTable
}

// passGlobals lets the outer globals win, unless only one of the two is a map.
func passGlobals(outer, inner Values) {
	from, isTable := tableAt(outer, "global")
	to, hasTable := tableAt(inner, "global")
	if !isTable || !hasTable {
		return
	}
	for key, value := range from {
		table, isTable := value.(Values)
		own, hasTable := to[key].(Values)
		if _, found := to[key]; found && isTable != hasTable {
			continue
		}
		if isTable {
			value = fill(maps.Clone(table), own, keepNulls)
		}
		to[key] = value
	}
	inner["global"] = to
}
