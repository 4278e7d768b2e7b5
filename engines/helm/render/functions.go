// Sprig's functions with Helm's, made to give the same result in every pass.

package render

import (
	"maps"
	"slices"
	"text/template"
	"time"
	_ "time/tzdata" // The sandbox has no files, and sprig takes a zone that it cannot load for UTC.

	"github.com/Masterminds/sprig/v3"
)

func (r *Renderer) functions() template.FuncMap {
	functions := sprig.TxtFuncMap()
	delete(functions, "env")
	delete(functions, "expandenv")
	maps.Copy(functions, formatFunctions())
	maps.Copy(functions, template.FuncMap{
		"include": r.include, "tpl": r.tpl, "lookup": r.lookup, "required": r.required, "fail": r.fail,
		"keys": sortedKeys, "values": sortedValues, "getHostByName": func(string) string { return "" },
	})
	r.stopClock(functions)
	r.routeDraws(functions)
	return functions
}

func (r *Renderer) required(message string, value any) (any, error) {
	if value == nil || value == "" {
		return r.fail(message)
	}
	return value, nil
}

func (r *Renderer) fail(message string) (string, error) {
	r.Refused = true
	if r.Lenient {
		return "", nil
	}
	return "", refusal(message)
}

func sortedKeys(tables ...map[string]any) []string {
	keys := []string{}
	for _, table := range tables {
		keys = append(keys, slices.Sorted(maps.Keys(table))...)
	}
	return keys
}

func sortedValues(table map[string]any) []any {
	values := []any{}
	for _, key := range sortedKeys(table) {
		values = append(values, table[key])
	}
	return values
}

// stopClock replaces each function that reads the clock. Sprig's do so for any argument that is not a time.
func (r *Renderer) stopClock(functions template.FuncMap) {
	now := func() time.Time {
		r.UsedClock = true
		return r.Now
	}
	timeOf := func(value any) time.Time {
		switch value := value.(type) {
		case time.Time:
			return value
		case *time.Time:
			return *value
		case int:
			return time.Unix(int64(value), 0)
		case int32:
			return time.Unix(int64(value), 0)
		case int64:
			return time.Unix(value, 0)
		}
		return now()
	}
	format := functions["dateInZone"].(func(string, any, string) string)
	round := functions["durationRound"].(func(any) string)
	inZone := func(layout string, value any, zone string) string { return format(layout, timeOf(value), zone) }
	maps.Copy(functions, template.FuncMap{
		"now": now, "dateInZone": inZone, "date_in_zone": inZone,
		"date":           func(layout string, value any) string { return inZone(layout, value, "UTC") },
		"htmlDate":       func(value any) string { return inZone(time.DateOnly, value, "UTC") },
		"htmlDateInZone": func(value any, zone string) string { return inZone(time.DateOnly, value, zone) },
		"ago":            func(value any) string { return now().Sub(timeOf(value)).Round(time.Second).String() },
		"durationRound": func(value any) string {
			if since, isTime := value.(time.Time); isTime {
				value = int64(now().Sub(since))
			}
			return round(value)
		},
	})
}
