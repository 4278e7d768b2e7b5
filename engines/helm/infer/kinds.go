// Finds the kinds that a chart can render under any values, by reading its templates without running them.

package infer

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"homeostat-engines/helm/chart"
)

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	kindWord    = pattern(`(?:^|[\s"'}])([A-Z][A-Za-z0-9]+)\b`)
	versionWord = pattern(`(?:^|[\s"'}])((?:[a-z][a-z0-9.-]*/)?v\d+(?:(?:alpha|beta)\d+)?)\b`)
	valuePath   = pattern(`\.Values\.([\w.]+)`)
	// A variable, or the name of a template.
	reference = pattern(`\$\w+|(?:include|template) +("[^"]+")`)
)

// Kinds lists what the documents of the templates say they are. It misses a kind that only the values spell out.
func Kinds(root *chart.Chart) []Access {
	var found []Access
	for c := range root.All() {
		for _, name := range slices.Sorted(maps.Keys(c.Templates)) {
			if !strings.HasSuffix(name, "NOTES.txt") {
				found = append(found, source{root, c, c.Templates[name]}.kinds()...)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b Access) int { return byMaturity(a.APIVersion, b.APIVersion) })
	return Merge(found)
}

// byMaturity puts stable versions before beta and alpha ones, and later ones first.
func byMaturity(a, b string) int {
	stage := func(apiVersion string) int {
		version := apiVersion[strings.Index(apiVersion, "/")+1:]
		return 2*strings.Count(version, "alpha") + strings.Count(version, "beta")
	}
	return cmp.Or(stage(a)-stage(b), strings.Compare(b, a))
}

// A source is one template, within its chart.
type source struct {
	root, chart *chart.Chart
	text        string
}

func (s source) kinds() (found []Access) {
	for _, document := range chart.Documents(s.text) {
		var kinds, versions []string
		var hasMetadata, isTest bool
		for line := range strings.Lines(document) {
			switch key, value, _ := strings.Cut(line, ":"); {
			case key == "kind":
				kinds = append(kinds, value)
			case key == "apiVersion":
				versions = append(versions, value)
			case key == "metadata":
				hasMetadata = true
			case strings.Trim(key, ` "'`) == "helm.sh/hook":
				isTest = strings.HasPrefix(strings.TrimLeft(value, ` "'`), "test") && !strings.Contains(value, "-install")
			}
		}
		// A document without metadata is some program's configuration.
		if hasMetadata && !isTest {
			versions := s.words(versions, versionWord())
			for _, kind := range s.words(kinds, kindWord()) {
				found = append(found, served(kind, versions)...)
			}
		}
	}
	return found
}

// words finds what these lines may come to: words that they hold, or that their variables, templates and values do.
func (s source) words(lines []string, word *regexp.Regexp) (found []string) {
	text := strings.Join(lines, "\n")
	for _, name := range reference().FindAllStringSubmatch(text, -1) {
		if name[1] == "" {
			text += "\n" + s.assignments(name[0])
		} else {
			text += "\n" + s.definition(name[1])
		}
	}
	for _, path := range valuePath().FindAllStringSubmatch(text, -1) {
		value, _ := chart.At(s.chart.Defaults, path[1]).(string)
		text += "\n" + value
		// As in `eq .Values.kind "DaemonSet"`.
		for _, compared := range strings.Split(s.text, path[0]+` "`)[1:] {
			choice, _, _ := strings.Cut(compared, `"`)
			text += "\n" + choice
		}
	}
	for _, match := range word.FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func (s source) assignments(variable string) (text string) {
	for line := range strings.Lines(s.text) {
		if strings.Contains(line, variable+" :=") || strings.Contains(line, variable+" =") {
			text += line
		}
	}
	return text
}

// definition returns a named template's text, up to the comment, the definition or the document that follows it.
func (s source) definition(quotedName string) (text string) {
	for c := range s.root.All() {
		for _, name := range slices.Sorted(maps.Keys(c.Templates)) {
			if _, body, found := strings.Cut(c.Templates[name], "define "+quotedName); found {
				for _, end := range []string{"define ", "/*", "\napiVersion:"} {
					body, _, _ = strings.Cut(body, end)
				}
				text += body
			}
		}
	}
	return text
}

// served pairs a kind with the versions that a cluster may have it in. Charts name many that are long gone.
func served(kind string, versions []string) (found []Access) {
	mayBeBuiltIn := len(versions) == 0
	for _, version := range versions {
		switch candidate := Scoped(version, kind); {
		case !IsBuiltIn(candidate), slices.Contains(builtInKinds, candidate):
			found = append(found, Access{APIVersion: version, Name: kind})
		default:
			mayBeBuiltIn = true
		}
	}
	for _, candidate := range builtInKinds {
		if mayBeBuiltIn && candidate.Kind == kind {
			found = append(found, Access{APIVersion: candidate.APIVersion, Name: kind})
		}
	}
	// An action that chooses a built-in kind's version may mention other groups, in its conditions.
	if isBuiltIn := func(a Access) bool { return IsBuiltIn(a.Kind()) }; slices.ContainsFunc(found, isBuiltIn) {
		found = slices.DeleteFunc(found, func(a Access) bool { return !isBuiltIn(a) })
	}
	return found
}
