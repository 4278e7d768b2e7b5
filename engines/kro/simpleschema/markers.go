// The markers that follow a type, as in `integer | default=1 minimum=0`.

package simpleschema

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const knownMarkers = "required, default, description, enum, minimum, maximum, minLength, maxLength, pattern, " +
	"minItems, maxItems, uniqueItems, listType, listMapKey, immutable and validation"

func (s *Schema) mark(text string) error {
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		key, rest, hasValue := strings.Cut(text, "=")
		if key = strings.TrimSpace(key); !hasValue {
			return fmt.Errorf("the marker %q has no value. A value with spaces needs double quotes", key)
		}
		value, rest, err := cutValue(rest)
		if err == nil {
			err = s.set(key, value)
		}
		if err != nil {
			return fmt.Errorf("the marker %q: %w", key, err)
		}
		text = rest
	}
	if (s.ListType == "map") != (len(s.ListMapKeys) > 0) {
		return errors.New("listType=map and listMapKey need each other")
	}
	return nil
}

// cutValue takes text up to the first space that is in neither quotes nor brackets.
func cutValue(text string) (value, rest string, err error) {
	end, depth, isQuoted := 0, 0, false
	for ; end < len(text) && (isQuoted || depth > 0 || text[end] > unicode.MaxASCII || !unicode.IsSpace(rune(text[end]))); end++ {
		switch char := text[end]; {
		case char == '"':
			isQuoted = !isQuoted
		case isQuoted && char == '\\':
			end++
		case !isQuoted && (char == '[' || char == '{'):
			depth++
		case !isQuoted && (char == ']' || char == '}'):
			depth--
		}
	}
	if isQuoted || depth != 0 {
		return "", "", errors.New("its quotes or brackets do not match")
	}
	value, rest = text[:end], text[end:]
	if strings.HasPrefix(value, `"`) && strings.HasSuffix(value, `"`) {
		if value = value[1 : len(value)-1]; strings.Contains(value, `\`) {
			value = strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(value)
		}
	}
	return value, rest, nil
}

// fits lists the types that a marker is for, or none if it is for all.
func fits(key string) []string {
	switch key {
	case "minLength", "maxLength", "pattern":
		return []string{"string"}
	case "minItems", "maxItems", "uniqueItems", "listType", "listMapKey":
		return []string{"array"}
	case "enum":
		return []string{"string", "integer"}
	}
	return nil
}

func (s *Schema) set(key, value string) (err error) {
	if types := fits(key); types != nil && !slices.Contains(types, s.Type) {
		return fmt.Errorf("it is for the type %s, not %s", strings.Join(types, " or "), s.Type)
	}
	var isSet bool
	switch key {
	case "required":
		isSet, err = boolean(value)
		s.isRequired = s.isRequired || isSet
	case "default":
		s.Default, err = s.literal(value)
	case "description":
		s.Description = value
	case "enum":
		s.Enum, err = s.literals(value)
	case "minimum":
		s.Minimum, err = number(value)
	case "maximum":
		s.Maximum, err = number(value)
	case "minLength":
		s.MinLength, err = count(value)
	case "maxLength":
		s.MaxLength, err = count(value)
	case "minItems":
		s.MinItems, err = count(value)
	case "maxItems":
		s.MaxItems, err = count(value)
	case "pattern":
		s.Pattern = value
		_, err = regexp.Compile(value)
	case "uniqueItems":
		if isSet, err = boolean(value); isSet {
			err = s.setListType("set")
		}
	case "listType":
		err = s.setListType(value)
	case "listMapKey":
		s.ListMapKeys = append(s.ListMapKeys, value)
	case "immutable":
		if isSet, err = boolean(value); isSet {
			s.Rules = append(s.Rules, Rule{"self == oldSelf", "field is immutable"})
		}
	case "validation":
		if s.Rules = append(s.Rules, Rule{value, "validation failed"}); strings.TrimSpace(value) == "" {
			err = errors.New("it needs a rule")
		}
	default:
		err = errors.New("there is no such marker. There are " + knownMarkers)
	}
	return err
}

func (s *Schema) setListType(value string) error {
	switch {
	case value != "atomic" && value != "set" && value != "map":
		return fmt.Errorf("%q is not atomic, set or map", value)
	case s.ListType != "" && s.ListType != value:
		return fmt.Errorf("the list already has the type %s", s.ListType)
	}
	s.ListType = value
	return nil
}

func (s *Schema) literals(text string) (values []any, err error) {
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item == "" {
			return nil, errors.New("one of its values is empty")
		}
		var value any = item
		if s.Type != "string" {
			if value, err = s.literal(item); err != nil {
				return nil, err
			}
		}
		values = append(values, value)
	}
	return values, nil
}

// literal reads a value of the schema's type.
func (s *Schema) literal(text string) (any, error) {
	switch s.Type {
	case "string":
		// kro reads JSON's escapes, such as \n, in a default. Text that is not JSON stays as it is.
		_ = json.Unmarshal([]byte(`"`+text+`"`), &text)
		return text, nil
	case "boolean":
		return boolean(text)
	case "number":
		return number(text)
	case "integer":
		if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
			return whole, nil
		}
		return nil, fmt.Errorf("%q is not a whole number", text)
	}
	opening := map[string]string{"array": "[", "object": "{"}[s.Type]
	if !json.Valid([]byte(text)) || !strings.HasPrefix(text, opening) {
		return nil, fmt.Errorf("%s is not a JSON %s", text, s.Type)
	}
	return json.RawMessage(text), nil
}

func boolean(text string) (bool, error) {
	value, err := strconv.ParseBool(text)
	if err != nil {
		return false, fmt.Errorf("%q is neither true nor false", text)
	}
	return value, nil
}

func number(text string) (*float64, error) {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return nil, fmt.Errorf("%q is not a number", text)
	}
	return &value, nil
}

func count(text string) (*uint64, error) {
	value, err := strconv.ParseUint(text, 10, 63)
	if err != nil {
		return nil, fmt.Errorf("%q is not a count", text)
	}
	return &value, nil
}
