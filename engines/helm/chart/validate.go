// Holds values to the values.schema.json of a chart and its subcharts.

package chart

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// ErrValues is wrapped by an error that is the fault of the values, and not of a schema.
var ErrValues = errors.New("the values do not fit")

// Validate takes what [Chart.Resolve] returned.
func (c *Chart) Validate(values Values) error {
	if c.Schema != nil {
		schema, err := compile(c.Schema)
		if err != nil {
			return fmt.Errorf("%s/values.schema.json: %w", c.Origin, err)
		}
		if err := schema.Validate(values); err != nil {
			// The first line only names the schema.
			_, causes, _ := strings.Cut(err.Error(), "\n")
			return fmt.Errorf("%w %s/values.schema.json:\n%s", ErrValues, c.Origin, causes)
		}
	}
	for _, subchart := range c.Subcharts {
		part, _ := values[subchart.Name].(Values)
		if err := subchart.Validate(part); err != nil {
			return err
		}
	}
	return nil
}

func compile(text []byte) (*jsonschema.Schema, error) {
	const address = "file:///values.schema.json"
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(offline{})
	dropRemoteRefs(document)
	if err := compiler.AddResource(address, document); err != nil {
		return nil, err
	}
	return compiler.Compile(address)
}

// dropRemoteRefs removes each reference to a schema on the web, which a plugin cannot fetch.
func dropRemoteRefs(schema any) {
	switch schema := schema.(type) {
	case map[string]any:
		if target, _ := schema["$ref"].(string); strings.HasPrefix(target, "http") {
			delete(schema, "$ref")
		}
		for _, inner := range schema {
			dropRemoteRefs(inner)
		}
	case []any:
		for _, inner := range schema {
			dropRemoteRefs(inner)
		}
	}
}

type offline struct{}

func (offline) Load(string) (any, error) {
	return nil, errors.New("a schema may refer only to its own parts")
}
