// Makes a Chart from the files of a folder or an archive.

package chart

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

var byteOrderMark = []byte("\uFEFF")

// Load reads the chart at source, which is a folder or an archive among files. `build` has applied .helmignore.
func Load(files map[string][]byte, source string) (*Chart, error) {
	if archive, isFile := files[source]; isFile {
		return fromArchive(archive, source)
	}
	return fromFiles(within(files, source), source)
}

func within(files map[string][]byte, folder string) map[string][]byte {
	inside := map[string][]byte{}
	for name, contents := range files {
		if rest, found := strings.CutPrefix(name, folder+"/"); found {
			inside[rest] = contents
		}
	}
	return inside
}

func fromArchive(archive []byte, origin string) (*Chart, error) {
	files, err := unpack(archive)
	if err != nil {
		return nil, fmt.Errorf("%s is not a chart's archive: %w", origin, err)
	}
	return fromFiles(files, origin)
}

// unpack leaves out the one folder that holds all else.
func unpack(archive []byte) (map[string][]byte, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for entries := tar.NewReader(unzipped); ; {
		entry, err := entries.Next()
		if err == io.EOF {
			return files, nil
		} else if err != nil {
			return nil, err
		}
		if _, name, found := strings.Cut(path.Clean(entry.Name), "/"); found && entry.Typeflag == tar.TypeReg {
			if files[name], err = io.ReadAll(entries); err != nil {
				return nil, err
			}
		}
	}
}

func fromFiles(files map[string][]byte, origin string) (*Chart, error) {
	if _, found := files["Chart.yaml"]; !found {
		return nil, fmt.Errorf("%s has no Chart.yaml", origin)
	}
	c := &Chart{Origin: origin, Defaults: Values{}, Templates: map[string]string{}, Files: map[string][]byte{}}
	subcharts := map[string]bool{}
	// In this order, requirements.yaml adds to Chart.yaml.
	for _, name := range slices.Sorted(maps.Keys(files)) {
		contents := bytes.TrimPrefix(files[name], byteOrderMark)
		var err error
		switch folder, rest, _ := strings.Cut(name, "/"); {
		case name == "Chart.yaml", name == "requirements.yaml":
			err = yaml.Unmarshal(contents, &c.Metadata)
		case name == "values.yaml":
			c.Defaults, err = parseValues(string(contents))
		case name == "values.schema.json":
			c.Schema = contents
		case name == "Chart.lock", name == "requirements.lock":
		case folder == "templates":
			c.Templates[name] = string(contents)
		case folder == "charts" && path.Ext(name) != ".prov":
			entry, _, _ := strings.Cut(rest, "/")
			subcharts[entry] = true
		default:
			c.Files[name] = contents
		}
		if err != nil {
			return nil, fmt.Errorf("%s/%s: %w", origin, name, err)
		}
	}
	for _, entry := range slices.Sorted(maps.Keys(subcharts)) {
		if err := c.addSubchart(files, entry); err != nil {
			return nil, err
		}
	}
	if err := c.check(); err != nil {
		return nil, fmt.Errorf("%s/Chart.yaml: %w", origin, err)
	}
	return c, nil
}

func (c *Chart) addSubchart(files map[string][]byte, entry string) (err error) {
	var subchart *Chart
	switch name := "charts/" + entry; {
	case strings.IndexAny(entry, "_.") == 0:
		return nil
	case path.Ext(entry) == ".tgz":
		subchart, err = fromArchive(files[name], path.Join(c.Origin, name))
	default:
		subchart, err = fromFiles(within(files, name), path.Join(c.Origin, name))
	}
	c.Subcharts = append(c.Subcharts, subchart)
	return err
}

func (c *Chart) check() error {
	if c.APIVersion == "" {
		c.APIVersion = "v1"
	}
	if c.APIVersion != "v1" && c.APIVersion != "v2" {
		return fmt.Errorf("its apiVersion is %q, and this engine reads v1 and v2", c.APIVersion)
	}
	if c.Name == "" || c.Version == "" {
		return errors.New("it needs a name and a version")
	}
	for _, dependency := range c.Dependencies {
		if c.subchart(dependency.Name) == nil {
			return fmt.Errorf("the dependency %s is not in charts/. Run `helm dependency update %s`", dependency.Name, c.Origin)
		}
	}
	return nil
}
