// Package tests runs the engine natively. It needs helm and homeostat on PATH, or the latter in HOMEOSTAT_BIN.
package tests

import (
	"encoding/base64"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"homeostat"
	"homeostat-engines/helm/release"
	"homeostat-engines/helm/render"
	"homeostat-engines/project"
	"homeostat/kinds"
)

type object = homeostat.Object

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parse(text string) (values map[string]any) {
	values = map[string]any{}
	return must(values, yaml.Unmarshal([]byte(text), &values))
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got  %s\nwant %s", must(json.Marshal(got)), must(json.Marshal(want)))
	}
}

func differ(t *testing.T, a, b any) {
	t.Helper()
	if reflect.DeepEqual(a, b) {
		t.Fatalf("both are %v", a)
	}
}

func says(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("wanted an error with %q, got: %v", part, err)
		}
	}
}

func helm(t *testing.T, arguments ...string) string {
	t.Helper()
	command := exec.Command("helm", arguments...)
	command.Env = []string{"HOME=" + t.TempDir(), "KUBECONFIG=/nonexistent/kubeconfig"}
	var complaints strings.Builder
	command.Stderr = &complaints
	output, err := command.Output()
	if err != nil {
		t.Fatalf("helm %v: %v\n%s", arguments, err, &complaints)
	}
	return string(output)
}

// helmTemplate renders the release shop in the namespace demo.
func helmTemplate(t *testing.T, chart, values string) []render.Object {
	t.Helper()
	file := filepath.Join(t.TempDir(), "values.yaml")
	must(0, os.WriteFile(file, []byte(values), 0o600))
	text := helm(t, "template", "shop", chart, "--namespace=demo", "--kube-version=1.34.0", "--skip-tests", "--values", file)
	return must(render.Parse("helm", text))
}

func newProject() *project.Project {
	return &project.Project{Name: "web", Version: "1", Source: "chart", Options: []byte("{}"), Files: map[string][]byte{}}
}

func fromFolder(folder string) *project.Project {
	p, root := newProject(), os.DirFS(folder)
	return must(p, fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		// The test charts' .helmignore, which `build` applies, names these.
		if err == nil && !entry.IsDir() && filepath.Ext(name) != ".bak" {
			p.Files["chart/"+name], err = fs.ReadFile(root, name)
		}
		return err
	}))
}

// withTemplate makes a chart of one template.
func withTemplate(text string) *project.Project {
	p := newProject()
	p.Files["chart/Chart.yaml"] = []byte("{apiVersion: v2, name: small-shop, version: 1.0.0}")
	p.Files["chart/templates/all.yaml"] = []byte(text)
	return p
}

// secretWith makes a chart of one Secret, with these lines under its stringData.
func secretWith(lines ...string) *project.Project {
	return withTemplate("apiVersion: v1\nkind: Secret\nmetadata:\n  name: {{ .Release.Name }}\nstringData:\n  " + strings.Join(lines, "\n  "))
}

// A shop is the release shop in the namespace demo. Its project may be edited between passes.
type shop struct {
	*homeostat.Harness
	*project.Project
	t *testing.T
}

func newShop(t *testing.T, p *project.Project, values string) shop {
	plugin := release.Plugin(func() (project.Project, error) { return *p, nil })
	parent := object{"metadata": object{"name": "shop", "namespace": "demo"}, "spec": parse(values)}
	return shop{homeostat.NewHarness(t, plugin, parent), p, t}
}

func (s shop) change(values string) {
	s.Parent["spec"] = parse(values)
	s.Settle()
}

func (s shop) edit(file, old, updated string) {
	s.t.Helper()
	text := string(s.Files["chart/"+file])
	if !strings.Contains(text, old) {
		s.t.Fatalf("%s lacks %q", file, old)
	}
	s.Files["chart/"+file] = []byte(strings.Replace(text, old, updated, 1))
}

func (s shop) failure() error {
	_, err := s.Pass()
	return err
}

func (s shop) secret(name string) map[string]string {
	data := map[string]string{}
	for key, value := range s.Object(kinds.Secret, name).Object("data") {
		data[key] = string(must(base64.StdEncoding.DecodeString(value.(string))))
	}
	return data
}

func (s shop) podTemplate() string {
	return string(must(json.Marshal(s.Object(kinds.Deployment, "shop").Object("spec", "template"))))
}

func (s shop) names(kind homeostat.Kind) (names []string) {
	for _, found := range s.Objects() {
		if found.Ref().Is(kind) {
			names = append(names, found.Ref().Name)
		}
	}
	return names
}

// assertRest also moves the clock, on which nothing may depend.
func (s shop) assertRest() {
	s.t.Helper()
	before := string(must(json.Marshal(s.Objects())))
	s.Now = s.Now.AddDate(0, 0, 1)
	equal(s.t, len(must(s.Pass()).Steps), 0)
	equal(s.t, string(must(json.Marshal(s.Objects()))), before)
}

const stateName = "homeostat.web.shop"
