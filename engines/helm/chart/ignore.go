// The rules of .helmignore.

package chart

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"strings"
)

type ignoreRule struct {
	pattern                        string
	negated, foldersOnly, anchored bool
}

// dropIgnored removes the files that Helm would not load from a folder. Its error starts with a line number.
func dropIgnored(files map[string][]byte) error {
	rules := []ignoreRule{{pattern: "templates/.?*", anchored: true}}
	for at, line := range strings.Split(string(bytes.TrimPrefix(files[".helmignore"], byteOrderMark)), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		if _, err := path.Match(line, ""); err != nil || strings.Contains(line, "**") {
			return fmt.Errorf("%d: Helm takes no such pattern as %q", at+1, line)
		}
		var rule ignoreRule
		line, rule.negated = strings.CutPrefix(line, "!")
		line, rule.foldersOnly = strings.CutSuffix(line, "/")
		rule.pattern, rule.anchored = strings.TrimPrefix(line, "/"), strings.Contains(line, "/")
		rules = append(rules, rule)
	}
	maps.DeleteFunc(files, func(file string, _ []byte) bool {
		for name := file; name != "."; name = path.Dir(name) {
			for _, rule := range rules {
				if rule.ignores(name, name != file) {
					return true
				}
			}
		}
		return false
	})
	return nil
}

// ignores follows Helm, where a negated rule ignores all that it does not match.
func (r ignoreRule) ignores(name string, isFolder bool) bool {
	if !r.anchored {
		name = path.Base(name)
	}
	matches, _ := path.Match(r.pattern, name)
	return (matches && (isFolder || !r.foldersOnly)) != r.negated
}
