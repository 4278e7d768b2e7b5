// The functions that read and write YAML, JSON and TOML.

package render

import (
	"encoding/json"
	"strings"
	"text/template"

	"github.com/BurntSushi/toml"
	prettyyaml "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"
)

func formatFunctions() template.FuncMap {
	fromYAML := func(text []byte, into any) error { return yaml.Unmarshal(text, into) }
	return template.FuncMap{
		"toYaml": orEmpty(toYAML), "mustToYaml": toYAML, "toYamlPretty": orEmpty(toPrettyYAML),
		"toJson": orEmpty(toJSON), "mustToJson": toJSON,
		"toToml": toTOMLOrError, "mustToToml": toTOML,
		"fromYaml": readMap(fromYAML), "fromYamlArray": readList(fromYAML),
		"fromJson": readMap(json.Unmarshal), "fromJsonArray": readList(json.Unmarshal),
		"fromToml": readMap(toml.Unmarshal),
	}
}

func toYAML(value any) (string, error) {
	text, err := yaml.Marshal(value)
	return strings.TrimSuffix(string(text), "\n"), err
}

func toPrettyYAML(value any) (string, error) {
	var text strings.Builder
	encoder := prettyyaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := encoder.Encode(value)
	return strings.TrimSuffix(text.String(), "\n"), err
}

func toJSON(value any) (string, error) {
	text, err := json.Marshal(value)
	return string(text), err
}

func toTOML(value any) (string, error) {
	text, err := toml.Marshal(value)
	return string(text), err
}

// Charts rely on how each of the following passes an error over.

func toTOMLOrError(value any) string {
	text, err := toTOML(value)
	if err != nil {
		return err.Error()
	}
	return text
}

func orEmpty(write func(any) (string, error)) func(any) string {
	return func(value any) string {
		if text, err := write(value); err == nil {
			return text
		}
		return ""
	}
}

func readMap(read func([]byte, any) error) func(string) map[string]any {
	return func(text string) map[string]any {
		table := map[string]any{}
		if err := read([]byte(text), &table); err != nil {
			return map[string]any{"Error": err.Error()}
		}
		return table
	}
}

func readList(read func([]byte, any) error) func(string) []any {
	return func(text string) []any {
		list := []any{}
		if err := read([]byte(text), &list); err != nil {
			return []any{err.Error()}
		}
		return list
	}
}
