// Which subcharts a release has, under which names, and what their parents import from them.

package chart

import (
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// Resolve returns the chart with only the subcharts that these values enable, and all the values that it renders with.
func (c *Chart) Resolve(given Values) (*Chart, Values, error) {
	resolved, err := c.enabled(given, "")
	if err != nil {
		return nil, nil, err
	}
	if resolved, err = resolved.withImports(); err != nil {
		return nil, nil, err
	}
	values := Copy(given)
	return resolved, values, resolved.complete(values, removeNulls)
}

// enabled is given the values of the root chart, and the path of this one within them.
func (c Chart) enabled(given Values, prefix string) (*Chart, error) {
	if c.Dependencies == nil {
		return &c, nil
	}
	c.Subcharts = c.aliased()
	values := Copy(given)
	if err := c.complete(values, removeNulls); err != nil {
		return nil, err
	}
	declared := c.Dependencies
	c.Dependencies = nil
	for _, dependency := range declared {
		if dependency.Name = dependency.key(); dependency.isEnabled(values, prefix) {
			dependency.Enabled = true
			c.Dependencies = append(c.Dependencies, dependency)
		} else {
			c.Subcharts = slices.DeleteFunc(c.Subcharts, func(subchart *Chart) bool { return subchart.Name == dependency.Name })
		}
	}
	for at, subchart := range c.Subcharts {
		var err error
		if c.Subcharts[at], err = subchart.enabled(values, prefix+subchart.Name+"."); err != nil {
			return nil, err
		}
	}
	return &c, nil
}

// aliased lists the subcharts that no dependency names, and then one for each dependency.
func (c *Chart) aliased() []*Chart {
	subcharts := slices.DeleteFunc(slices.Clone(c.Subcharts), func(subchart *Chart) bool {
		return slices.ContainsFunc(c.Dependencies, func(d Dependency) bool { return d.names(subchart) })
	})
	for _, dependency := range c.Dependencies {
		if at := slices.IndexFunc(c.Subcharts, dependency.names); at >= 0 {
			subchart := *c.Subcharts[at]
			subchart.Name = dependency.key()
			subcharts = append(subcharts, &subchart)
		}
	}
	return subcharts
}

func (d Dependency) names(subchart *Chart) bool {
	return d.Name == subchart.Name && Satisfies(subchart.Version, d.Version)
}

// Satisfies reports whether a version is within a range. It is not if either is malformed.
func Satisfies(version, constraint string) bool {
	parsed, err := semver.NewVersion(version)
	if err != nil {
		return false
	}
	within, err := semver.NewConstraint(constraint)
	return err == nil && within.Check(parsed)
}

// isEnabled goes by the first condition that is set, and else by the tags.
func (d Dependency) isEnabled(values Values, prefix string) bool {
	for condition := range strings.SplitSeq(strings.TrimSpace(d.Condition), ",") {
		if enabled, isSet := At(values, prefix+condition).(bool); isSet {
			return enabled
		}
	}
	tags, _ := values["tags"].(Values)
	anyTag := func(is bool) bool {
		return slices.ContainsFunc(d.Tags, func(tag string) bool { return tags[tag] == is })
	}
	return anyTag(true) || !anyTag(false)
}

// withImports makes defaults of what import-values names. The chart's own win.
func (c Chart) withImports() (*Chart, error) {
	c.Subcharts = slices.Clone(c.Subcharts)
	for at, subchart := range c.Subcharts {
		var err error
		if c.Subcharts[at], err = subchart.withImports(); err != nil {
			return nil, err
		}
	}
	if c.Dependencies == nil {
		return &c, nil
	}
	defaults, imported := Values{}, Values{}
	if err := c.complete(defaults, keepNulls); err != nil {
		return nil, err
	}
	for _, dependency := range c.Dependencies {
		for _, entry := range dependency.ImportValues {
			from, to := fmt.Sprint("exports.", entry), "."
			if pair, isPair := entry.(Values); isPair {
				from, to = fmt.Sprint(pair["child"]), fmt.Sprint(pair["parent"])
			}
			if table, found := At(defaults, dependency.Name+"."+from).(Values); found {
				fill(imported, nested(Copy(table), to), keepNulls)
			}
		}
	}
	c.Defaults = fill(defaults, imported, keepNulls)
	return &c, nil
}

func nested(table Values, path string) Values {
	if path != "." {
		for _, key := range slices.Backward(strings.Split(path, ".")) {
			table = Values{key: table}
		}
	}
	return table
}
