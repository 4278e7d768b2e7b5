// The functions that run further templates, and the limit that tpl puts on lookup.

package render

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"homeostat-engines/helm/chart"
)

const maxDepth = 200

func (r *Renderer) run(t *template.Template, data any) (string, error) {
	if r.depth >= maxDepth {
		return "", refusal(fmt.Sprintf("include and tpl are nested more than %d deep", maxDepth))
	}
	r.depth++
	defer func() { r.depth-- }()
	var text strings.Builder
	err := t.Execute(&text, data)
	return text.String(), err
}

func (r *Renderer) include(name string, data any) (string, error) {
	t := r.templates.Lookup(name)
	if t == nil {
		return "", fmt.Errorf("no template is named %q", name)
	}
	// A whole file is included for its checksum, which should be of the values that the file's own objects have.
	if context, _ := data.(map[string]any); context["Template"] != nil &&
		slices.ContainsFunc(r.files, func(f file) bool { return f.name == name && !f.isPartial() }) {
		defer func(outer *drawScope) { r.scope = outer }(r.scope)
		r.scope = newDrawScope(name)
	}
	return r.run(t, data)
}

func (r *Renderer) tpl(text string, data any) (string, error) {
	if !strings.Contains(text, "{{") {
		return withoutNoValue(text), nil
	}
	if strings.Contains(text, "define") || strings.Contains(text, "block") {
		// What the text defines must not outlast it. Only then is a copy of all templates worth its time.
		inner, err := r.templates.Clone()
		if err != nil {
			return "", err
		}
		defer func(outer *template.Template, inline map[string]*template.Template) {
			r.templates, r.inline = outer, inline
		}(r.templates, r.inline)
		r.templates, r.inline = inner.Option("missingkey=zero"), map[string]*template.Template{}
	}
	if r.inline[text] == nil {
		parsed, err := r.templates.New(fmt.Sprintf("tpl %d.%d", r.depth, len(r.inline))).Parse(text)
		if err != nil {
			return "", err
		}
		r.inline[text] = parsed
	}
	r.expanding = append(r.expanding, text)
	defer func() { r.expanding = r.expanding[:len(r.expanding)-1] }()
	expanded, err := r.run(r.inline[text], data)
	return withoutNoValue(expanded), err
}

// lookup reads with the plugin's rights, so text that a parent's author wrote may not reach it, even through include.
func (r *Renderer) lookup(apiVersion, kind, namespace, name string) (map[string]any, error) {
	for _, text := range r.expanding {
		if !r.isChartsOwn(text) {
			return nil, errors.New("within tpl, only the chart's own files and default values may use lookup")
		}
	}
	r.UsedLookup = true
	return r.Lookup(apiVersion, kind, namespace, name)
}

func (r *Renderer) isChartsOwn(text string) bool {
	for c := range r.chart.All() {
		for _, contents := range c.Files {
			if string(contents) == text {
				return true
			}
		}
		if isAmong(text, c.Defaults) {
			return true
		}
	}
	return false
}

// isAmong reports whether text is a string within value, or the YAML of a part of it.
func isAmong(text string, value any) bool {
	var parts []any
	switch value := value.(type) {
	case chart.Values:
		parts = sortedValues(value)
	case []any:
		parts = value
	default:
		return value == text
	}
	return slices.ContainsFunc(parts, func(part any) bool { return isAmong(text, part) }) || orEmpty(toYAML)(value) == text
}
