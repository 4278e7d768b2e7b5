// Package project reads the project that `homeostat build` attaches to an engine as its standard input.
package project

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
)

const (
	// pluginFile is the project's plugin.yaml as JSON.
	pluginFile = "plugin.json"
	apiVersion = "homeostat.dev/v1"
)

// Project is a plugin.yaml and the source that it names.
type Project struct {
	// Name and Version are the plugin's.
	Name, Version string
	// Source is the path of a folder or a file in the project, such as "chart" or "graph.yaml".
	Source string
	// Options holds the engine's own keys. It is always a JSON object.
	Options json.RawMessage
	// Files holds the source's files by their paths in the project, such as "chart/Chart.yaml".
	Files map[string][]byte
}

// DecodeOptions reads the options into a struct, and refuses a key that it has no field for.
func (p Project) DecodeOptions(into any) error {
	decoder := json.NewDecoder(bytes.NewReader(p.Options))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return fmt.Errorf("plugin.yaml: options: %s", strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}

// Read reads an uncompressed tar archive: first plugin.json, then the source's files.
func Read(input io.Reader) (Project, error) {
	archive := tar.NewReader(input)
	name, contents, err := next(archive)
	switch {
	case err == io.EOF:
		return Project{}, errors.New("this engine has no project attached. Build one with `homeostat build`")
	case err != nil:
		return Project{}, err
	case name != pluginFile:
		return Project{}, fmt.Errorf("the attached project starts with %s, not with %s", name, pluginFile)
	}
	project, err := parse(contents)
	if err != nil {
		return Project{}, err
	}
	for {
		name, contents, err := next(archive)
		if err == io.EOF {
			return project, nil
		}
		if err != nil {
			return Project{}, err
		}
		project.Files[name] = contents
	}
}

// next returns io.EOF itself at the end of the archive.
func next(archive *tar.Reader) (name string, contents []byte, err error) {
	entry, err := archive.Next()
	if err == io.EOF {
		return "", nil, err
	}
	if err == nil {
		contents = make([]byte, entry.Size)
		_, err = io.ReadFull(archive, contents)
	}
	if err != nil {
		return "", nil, fmt.Errorf("cannot read the attached project: %w", err)
	}
	return entry.Name, contents, nil
}

func parse(contents []byte) (Project, error) {
	var plugin struct {
		APIVersion, Name, Version, Source string
		Options                           json.RawMessage
	}
	if err := json.Unmarshal(contents, &plugin); err != nil {
		return Project{}, fmt.Errorf("%s: %w", pluginFile, err)
	}
	if plugin.APIVersion != apiVersion {
		return Project{}, fmt.Errorf("%s has the apiVersion %q, and this engine reads %s", pluginFile, plugin.APIVersion, apiVersion)
	}
	if len(plugin.Options) == 0 || string(plugin.Options) == "null" {
		plugin.Options = json.RawMessage("{}")
	}
	return Project{
		Name:    plugin.Name,
		Version: plugin.Version,
		Source:  path.Clean(plugin.Source),
		Options: plugin.Options,
		Files:   map[string][]byte{},
	}, nil
}
