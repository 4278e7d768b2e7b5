// The built-in object .Files.

package render

import (
	"encoding/base64"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gobwas/glob"
)

type files map[string][]byte

func (f files) GetBytes(name string) []byte {
	return append([]byte{}, f[name]...)
}

func (f files) Get(name string) string {
	return string(f[name])
}

func (f files) Lines(name string) []string {
	if len(f[name]) == 0 {
		return []string{}
	}
	return strings.Split(strings.TrimSuffix(f.Get(name), "\n"), "\n")
}

// Glob gives every file for a malformed pattern, as in Helm.
func (f files) Glob(pattern string) files {
	matching := maps.Clone(f)
	if compiled, err := glob.Compile(pattern, '/'); err == nil {
		maps.DeleteFunc(matching, func(name string, _ []byte) bool { return !compiled.Match(name) })
	}
	return matching
}

func (f files) AsConfig() (string, error) {
	return f.asData(func(contents []byte) string { return string(contents) })
}

func (f files) AsSecrets() (string, error) {
	return f.asData(base64.StdEncoding.EncodeToString)
}

// asData goes in order, so that of two files with one base name the same wins in every pass.
func (f files) asData(encode func([]byte) string) (string, error) {
	data := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(f)) {
		data[path.Base(name)] = encode(f[name])
	}
	return toYAML(data)
}
