// Package render runs a chart's templates, with the functions and the built-in objects that Helm gives them.
package render

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"text/template"
	"time"

	"homeostat-engines/helm/chart"
)

// An Environment is all that templates see beside the chart and its values.
type Environment struct {
	Name, Namespace string
	// Revision is 1 for an install, and more for an upgrade.
	Revision    int
	KubeVersion string
	APIVersions []string
	Now         time.Time
	Lookup      func(apiVersion, kind, namespace, name string) (map[string]any, error)
	// Lenient lets `required`, `fail` and the chart's kubeVersion pass, for a render with no parent and no cluster.
	Lenient bool
}

// A Renderer renders one chart with one set of values, as often as it is asked to.
type Renderer struct {
	Environment
	// These say what its templates have done so far.
	UsedClock, UsedLookup, Refused bool

	chart     *chart.Chart
	values    chart.Values
	templates *template.Template
	// files are in the order in which they run.
	files   []file
	objects map[output][]Object
	// inline has the texts that tpl has parsed.
	inline map[string]*template.Template

	// The rest is for the render that is under way.
	draw  Draw
	scope *drawScope
	depth int
	// expanding has the texts of the tpl calls that have not returned.
	expanding []string
}

type file struct {
	// name is what templates call it, and origin where the project has it.
	name, origin string
	// chart is the prefix that the names of one chart's files share.
	chart string
	text  string
}

func (f file) isPartial() bool {
	return strings.HasPrefix(path.Base(f.name), "_")
}

// New parses the templates of what [chart.Chart.Resolve] returned.
func New(resolved *chart.Chart, values chart.Values, environment Environment) (*Renderer, error) {
	r := &Renderer{
		Environment: environment, chart: resolved, values: values, files: filesOf(resolved, resolved.Name),
		objects: map[output][]Object{}, inline: map[string]*template.Template{},
	}
	// Of two definitions the later wins, so a chart's come after those of its subcharts.
	slices.SortFunc(r.files, func(a, b file) int {
		return cmp.Or(strings.Count(b.name, "/")-strings.Count(a.name, "/"), strings.Compare(b.name, a.name))
	})
	r.templates = template.New("tpl").Option("missingkey=zero").Funcs(r.functions())
	for _, file := range r.files {
		if _, err := r.templates.New(file.name).Parse(file.text); err != nil {
			return nil, r.located(err)
		}
	}
	return r, nil
}

func filesOf(c *chart.Chart, prefix string) (files []file) {
	for name, text := range c.Templates {
		found := file{name: path.Join(prefix, name), origin: path.Join(c.Origin, name), chart: prefix, text: text}
		if c.Type != "library" || found.isPartial() {
			files = append(files, found)
		}
	}
	for _, subchart := range c.Subcharts {
		files = append(files, filesOf(subchart, subchartPrefix(prefix, subchart))...)
	}
	return files
}

func subchartPrefix(prefix string, subchart *chart.Chart) string {
	return path.Join(prefix, "charts", subchart.Name)
}

// Render returns the chart's objects, hooks included, in the order in which Helm installs them.
// Two renders share the objects of a file whose output is the same.
func (r *Renderer) Render(draw Draw) ([]Object, error) {
	r.draw = draw
	contexts, err := r.contexts()
	if err != nil {
		return nil, err
	}
	outputs := map[string]output{}
	for _, file := range r.files {
		if file.isPartial() {
			continue
		}
		context := contexts[file.chart]
		context["Template"] = map[string]any{"Name": file.name, "BasePath": file.chart + "/templates"}
		r.scope = newDrawScope(file.name)
		text, err := r.run(r.templates.Lookup(file.name), context)
		if err != nil {
			return nil, r.located(err)
		}
		// The notes run only because charts check their values there.
		if !strings.HasSuffix(file.name, "NOTES.txt") {
			outputs[file.name] = output{file.origin, withoutNoValue(text)}
		}
	}
	var objects []Object
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		output := outputs[name]
		if _, known := r.objects[output]; !known {
			if r.objects[output], err = Parse(output.origin, output.text); err != nil {
				return nil, err
			}
		}
		objects = append(objects, r.objects[output]...)
	}
	slices.SortStableFunc(objects, byInstallOrder)
	return objects, nil
}

type output struct {
	origin, text string
}

// withoutNoValue removes what text/template prints for a key that a map lacks.
func withoutNoValue(text string) string {
	return strings.ReplaceAll(text, "<no value>", "")
}

// A refusal is the chart's own word on its values, from `required` or `fail`.
type refusal string

func (r refusal) Error() string {
	return strings.TrimSpace(string(r))
}

type locatedError struct {
	message string
	cause   error
}

func (e locatedError) Error() string { return e.message }
func (e locatedError) Unwrap() error { return e.cause }

// located words an error of text/template by the innermost file and line of the project.
func (r *Renderer) located(err error) error {
	message := err.Error()
	for inner := err; inner != nil; inner = errors.Unwrap(inner) {
		text, _ := strings.CutPrefix(inner.Error(), "template: ")
		name, rest, _ := strings.Cut(text, ":")
		if at := slices.IndexFunc(r.files, func(f file) bool { return f.name == name }); at >= 0 {
			position, what, _ := strings.Cut(rest, ": ")
			if _, action, found := strings.Cut(what, `" at <`); found && strings.HasPrefix(what, "executing") {
				what = "at <" + action
			}
			if own, found := errors.AsType[refusal](err); found {
				what = own.Error()
			}
			message = fmt.Sprintf("%s:%s: %s", r.files[at].origin, position, what)
		}
	}
	return locatedError{message, err}
}
