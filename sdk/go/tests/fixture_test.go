// The SDK's tests. They use its public API alone, and lie outside what a project is given a copy of.
package tests

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	. "homeostat"
	"homeostat/kinds"
)

var thing = Kind{APIVersion: "example.com/v1", Kind: "Thing"}

// A fixture runs a plugin that desires its children, unless the test gives it other logic.
type fixture struct {
	*Harness
	t         *testing.T
	children  []Child
	desire    func(*Pass) ([]Child, error)
	reconcile func(*Pass, Diff) (Plan, error)
}

func newFixture(t *testing.T, children ...Child) *fixture {
	f := newFixtureWith(t)
	f.children = children
	return f
}

func newFixtureWith(t *testing.T, actions ...AnyActionFunc) *fixture {
	f := &fixture{t: t}
	f.desire = func(*Pass) ([]Child, error) { return f.children, nil }
	f.reconcile = func(_ *Pass, diff Diff) (Plan, error) { return diff.Converge(), nil }
	endpoints := []Endpoint{
		{Protocol: "http", To: []string{"*"}},
		{Protocol: "https", To: []string{"web.test"}, Secrets: []string{"token"}},
		{Protocol: "tcp", To: []string{"db.test", "127.0.0.1"}, Ports: []uint16{5432}, Secrets: []string{"token"}},
	}
	f.Harness = NewHarness(t, Plugin{
		Name: "things", Version: "1",
		Controllers: []AnyController{Controller[Object]{
			Name:         "thing",
			Parent:       thing,
			WritesStatus: new(true),
			Owns:         []Owns{{Kind: kinds.ConfigMap, Namespaces: []string{"*"}}, {Kind: kinds.Secret}, {Kind: kinds.Deployment}, {Kind: kinds.Namespace}},
			Desire:       func(pass *Pass, _ *Object) ([]Child, error) { return f.desire(pass) },
			Reconcile:    func(pass *Pass, _ *Object, diff Diff) (Plan, error) { return f.reconcile(pass, diff) },
		}},
		Reads:   []Reads{{Kind: kinds.Pod}},
		Probes:  endpoints,
		Calls:   endpoints,
		Actions: actions,
	}, Object{"metadata": Object{"name": "parent"}})
	return f
}

// expectPass runs one pass, and compares its steps, written as "apply a, delete b".
func (f *fixture) expectPass(want string) {
	f.t.Helper()
	plan, err := f.Pass()
	if err != nil {
		f.t.Fatal(err)
	}
	var steps []string
	for _, step := range plan.Steps {
		switch action := step.Action.(type) {
		case Apply:
			steps = append(steps, "apply "+action.Name)
		case Delete:
			steps = append(steps, "delete "+action.Name)
		default:
			f.t.Fatalf("unexpected step %#v", step)
		}
	}
	if got := strings.Join(steps, ", "); got != want {
		f.t.Fatalf("got the steps %q, want %q", got, want)
	}
}

func expectFailure(t *testing.T, harness *Harness, reason, words string) *Failure {
	t.Helper()
	_, err := harness.Pass()
	failure, ok := errors.AsType[*Failure](err)
	if !ok || failure.Reason != reason || !strings.Contains(failure.Message, words) {
		t.Fatalf("got %#v, want a failure with %s and %q", err, reason, words)
	}
	return failure
}

func configMap(name, value string) Child {
	return Child{Kind: kinds.ConfigMap, Name: name, Body: Object{"data": Object{"key": value}}}
}

func deployment(name string, replicas, wave int) Child {
	return Child{Kind: kinds.Deployment, Name: name, Wave: wave, Body: Object{"spec": Object{"replicas": replicas}}}
}

func parse(t *testing.T, text string) (value any) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatal(err)
	}
	return value
}

// expect compares as JSON.
func expect(t *testing.T, value any, want string) {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	got, _ := json.Marshal(parse(t, string(text)))
	if wanted, _ := json.Marshal(parse(t, want)); string(got) != string(wanted) {
		t.Errorf("got  %s\nwant %s", got, wanted)
	}
}
