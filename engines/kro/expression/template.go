// YAML with expressions in its strings.

package expression

import (
	"errors"
	"strings"

	"homeostat-engines/kro/library"
	"homeostat-engines/kro/source"
)

// A Template gives a JSON value.
type Template struct {
	Expressions []*Expression
	// root is a scalar, an *Expression, or one of the three types below.
	root any
}

type (
	object []field
	list   []any
	// text has strings and *Expressions.
	text []any
)

type field struct {
	name  string
	value any
}

// NewTemplate notes mistakes in the node's file.
func NewTemplate(node *source.Node) *Template {
	t := &Template{}
	t.root = t.read(node)
	return t
}

func (t *Template) read(node *source.Node) any {
	switch written, isText := node.Scalar.(string); {
	case node.IsMap:
		fields := object{}
		for _, each := range node.Fields() {
			fields = append(fields, field{each.Name, t.read(each)})
		}
		return fields
	case node.IsList:
		items := list{}
		for _, each := range node.Items() {
			items = append(items, t.read(each))
		}
		return items
	case isText && strings.Contains(written, "${"):
		return t.readText(written, node)
	}
	return node.Scalar
}

func (t *Template) readText(written string, node *source.Node) any {
	var parts text
	for from := 0; ; {
		start, end := next(written, from)
		if start < 0 {
			return append(parts, written[from:])
		}
		e := parse(written[start+2:end-1], node.PlaceAt(start))
		t.Expressions = append(t.Expressions, e)
		if e.IsInText = start > 0 || end < len(written); !e.IsInText {
			return e
		}
		parts, from = append(parts, written[from:start], e), end
	}
}

// next finds the bounds of the next ${...}, or gives -1. One that is never closed is plain text, as it is to kro.
func next(written string, from int) (start, end int) {
	for start = from; start < len(written); start++ {
		if strings.HasPrefix(written[start:], "${") {
			if end = closing(written, start+1); end > 0 {
				return start, end
			}
		}
	}
	return -1, -1
}

// closing returns the offset after the brace that closes the one at from, or 0.
func closing(written string, from int) int {
	depth, until, hasEscapes := 0, "", false
	for at := from; at < len(written); at++ {
		switch rest := written[at:]; {
		case until != "" && hasEscapes && rest[0] == '\\':
			at++
		case until != "" && strings.HasPrefix(rest, until):
			at, until = at+len(until)-1, ""
		case until != "":
		case rest[0] == '"' || rest[0] == '\'':
			if until = strings.Repeat(rest[:1], 3); !strings.HasPrefix(rest, until) {
				until = rest[:1]
			}
			hasEscapes = written[at-1] != 'r' && written[at-1] != 'R'
			at += len(until) - 1
		case strings.HasPrefix(rest, "//") && strings.Contains(rest, "\n"):
			until, hasEscapes = "\n", false
		case rest[0] == '{':
			depth++
		case rest[0] == '}':
			if depth--; depth == 0 {
				return at + 1
			}
		}
	}
	return 0
}

// At returns the part under these keys of its maps, which is null where there is none.
func (t *Template) At(path ...string) *Template {
	part := t.root
	for _, key := range path {
		fields, _ := part.(object)
		part = nil
		for _, each := range fields {
			if each.name == key {
				part = each.value
			}
		}
	}
	return &Template{expressionsIn(part), part}
}

func expressionsIn(part any) (found []*Expression) {
	switch part := part.(type) {
	case *Expression:
		return []*Expression{part}
	case text:
		return expressionsIn(list(part))
	case list:
		for _, item := range part {
			found = append(found, expressionsIn(item)...)
		}
	case object:
		for _, each := range part {
			found = append(found, expressionsIn(each.value)...)
		}
	}
	return found
}

// Standalone returns the expression that is the whole template, or nil.
func (t *Template) Standalone() *Expression {
	e, _ := t.root.(*Expression)
	return e
}

// Literal returns the string that is the whole template, or none.
func (t *Template) Literal() string {
	written, _ := t.root.(string)
	return written
}

// Render fails if any expression does.
func (t *Template) Render(scope Scope) (any, error) {
	return render(t.root, scope)
}

func render(part any, scope Scope) (any, error) {
	switch part := part.(type) {
	case *Expression:
		return part.Value(scope)
	case text:
		items, err := render(list(part), scope)
		if err != nil {
			return nil, err
		}
		var joined strings.Builder
		for _, item := range items.([]any) {
			joined.WriteString(item.(string))
		}
		return joined.String(), nil
	case list:
		items := []any{}
		for _, item := range part {
			if value, err := render(item, scope); err != nil {
				return nil, err
			} else if value != (library.Omitted{}) {
				items = append(items, value)
			}
		}
		return items, nil
	case object:
		fields := map[string]any{}
		for _, each := range part {
			if value, err := render(each.value, scope); err != nil {
				return nil, err
			} else if value != (library.Omitted{}) {
				fields[each.name] = value
			}
		}
		return fields, nil
	}
	return part, nil
}

// RenderKnown renders a map without the fields that are pending or fail, and returns the errors of those that fail.
func (t *Template) RenderKnown(scope Scope) (map[string]any, error) {
	fields, _ := t.root.(object)
	return renderKnown(fields, scope)
}

func renderKnown(fields object, scope Scope) (known map[string]any, failures error) {
	known = map[string]any{}
	for _, each := range fields {
		if inner, isObject := each.value.(object); isObject {
			value, err := renderKnown(inner, scope)
			if failures = errors.Join(failures, err); len(value) > 0 {
				known[each.name] = value
			}
		} else if value, err := render(each.value, scope); err == nil {
			known[each.name] = value
		} else if !errors.Is(err, ErrPending) {
			failures = errors.Join(failures, err)
		}
	}
	return known, failures
}
