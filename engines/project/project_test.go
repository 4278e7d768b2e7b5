package project

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

const pluginJSON = `{"apiVersion": "homeostat.dev/v1", "engine": "helm", "name": "web", "version": "0.1.0", "source": "chart"}`

// A name of over 100 bytes takes a header of its own.
var longName = "chart/" + strings.Repeat("long/", 30) + "name.yaml"

var web = Project{
	Name:    "web",
	Version: "0.1.0",
	Source:  "chart",
	Options: json.RawMessage("{}"),
	Files:   map[string][]byte{"chart/.empty": {}, longName: []byte("a: 1")},
}

// pack takes each file's name and then its contents.
func pack(t *testing.T, files ...string) []byte {
	t.Helper()
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	for ; len(files) > 0; files = files[2:] {
		if err := archive.WriteHeader(&tar.Header{Name: files[0], Size: int64(len(files[1])), Format: tar.FormatGNU}); err != nil {
			t.Fatal(err)
		}
		if _, err := archive.Write([]byte(files[1])); err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func TestAnArchiveGivesThePluginAndTheFiles(t *testing.T) {
	got, err := Read(bytes.NewReader(pack(t, "plugin.json", pluginJSON, "chart/.empty", "", longName, "a: 1")))
	if err != nil || !reflect.DeepEqual(got, web) {
		t.Fatalf("got %+v, %v", got, err)
	}
}

func TestInputThatIsNotAWholeProjectIsRefused(t *testing.T) {
	for problem, input := range map[string][]byte{
		"has no project attached":       nil,
		"starts with graph.yaml":        pack(t, "graph.yaml", "", "plugin.json", pluginJSON),
		`apiVersion "homeostat.dev/v2"`: pack(t, "plugin.json", strings.Replace(pluginJSON, "/v1", "/v2", 1)),
		"cannot read the attached":      pack(t, "plugin.json", pluginJSON, "chart/a", "text")[:3*512],
	} {
		if _, err := Read(bytes.NewReader(input)); err == nil || !strings.Contains(err.Error(), problem) {
			t.Errorf("got %v, want an error with %q", err, problem)
		}
	}
}
