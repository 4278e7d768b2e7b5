package tests

import (
	"crypto/rand"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	. "homeostat"
	"homeostat/kinds"
)

func TestAPanicIsAFailureWithItsLineAndPrunesNothing(t *testing.T) {
	f := newFixture(t, configMap("a", "1"))
	f.Settle()
	_, _, line, _ := runtime.Caller(0)
	f.desire = func(*Pass) ([]Child, error) { return f.children[:line], nil }
	expectFailure(t, f.Harness, "Panicked", fmt.Sprintf("passes_test.go:%d: runtime error: slice bounds", line+1))
	expect(t, len(f.Objects()), `1`)
}

func TestAWrappedFailureKeepsItsReasonRetryAndStatus(t *testing.T) {
	f := newFixture(t)
	busy := &Failure{Reason: "Busy", Message: "later", Retry: After(time.Second), Status: Object{"busy": true}}
	f.desire = func(*Pass) ([]Child, error) { return nil, fmt.Errorf("backup: %w", busy) }
	if failure := expectFailure(t, f.Harness, "Busy", "backup: later"); failure.Retry != busy.Retry {
		t.Errorf("it is retried as %v", failure.Retry)
	}
	expect(t, f.Parent["status"], `{"busy": true}`)

	f.desire = func(*Pass) ([]Child, error) { return nil, errors.New("plain") }
	expectFailure(t, f.Harness, "Error", "plain")
	f.desire = func(*Pass) ([]Child, error) { return nil, &Failure{Status: make(chan int)} }
	expectFailure(t, f.Harness, "Panicked", "chan int")
}

func TestFindGoesByNamespaceAndLabels(t *testing.T) {
	f := newFixture(t)
	f.Insert(kinds.Pod, "a", Object{"metadata": Object{"labels": Object{"app": "web", "tier": "1"}}})
	f.Insert(kinds.Pod, "b", Object{"metadata": Object{"labels": Object{"app": "db"}}})
	f.Insert(kinds.Pod, "c", Object{"metadata": Object{"namespace": "other"}})
	for selector, want := range map[string]string{
		"": "ab", "app=web": "a", "app != web": "b", "app in (web, db),!tier": "b", "app notin (db)": "a", "tier,app==db": "",
	} {
		got := ""
		f.desire = func(pass *Pass) ([]Child, error) {
			pods, err := Find[Custom[Object, Object]](pass, Query{Kind: kinds.Pod, Namespace: pass.Namespace(), Labels: selector})
			for _, pod := range pods {
				got += pod.Name
			}
			return nil, err
		}
		if f.Settle(); got != want {
			t.Errorf("%q finds %q, want %q", selector, got, want)
		}
	}
	f.desire = func(pass *Pass) ([]Child, error) {
		_, err := Find[Object](pass, Query{Kind: kinds.Node})
		return nil, err
	}
	expectFailure(t, f.Harness, "Denied", "read Node")
}

type quoting struct{}

func (*quoting) UnmarshalJSON(text []byte) error {
	return fmt.Errorf("cannot read %s", text)
}

func TestASecretThatCannotBeDecodedIsNotQuoted(t *testing.T) {
	f := newFixture(t, Child{Kind: kinds.Secret, Name: "s", Body: Object{"data": Object{"key": "hunter2"}}})
	f.Settle()
	f.desire = func(pass *Pass) ([]Child, error) {
		_, err := Children[quoting](pass, kinds.Secret)
		return nil, err
	}
	if failure := expectFailure(t, f.Harness, "Undecodable", "Secret s"); strings.Contains(failure.Message, "hunter2") {
		t.Error(failure.Message)
	}
}

func TestAGeneratedValueLastsAsLongAsItsSecret(t *testing.T) {
	f, passwords := newFixture(t), map[string]bool{}
	f.desire = func(pass *Pass) ([]Child, error) {
		secret, err := LoadGeneratedSecret(pass, "db")
		if err != nil {
			return nil, err
		}
		passwords[secret.Value("password", rand.Text)] = true
		return []Child{secret.Child()}, nil
	}
	f.Settle()
	expect(t, len(passwords), `1`)
	f.Remove(kinds.Secret, "db")
	f.Settle()
	expect(t, len(passwords), `2`)
}

func TestTheNextPassLearnsWhatBecameOfACall(t *testing.T) {
	f, request := newFixture(t), Request{Exchange: HTTP{URL: "http://web"}}
	f.Answer = func(Request) (Reply, error) { return Reply{Code: 503, Body: []byte(`{"why": "busy"}`)}, nil }
	f.reconcile = func(*Pass, Diff) (plan Plan, _ error) {
		call := plan.Add(Step{Action: Call(request), Label: "call"})
		plan.Add(Step{Action: Emit{}, Label: "event", After: []int{call}})
		return plan, nil
	}
	if _, err := f.Pass(); err != nil {
		t.Fatal(err)
	}
	f.reconcile = func(pass *Pass, _ Diff) (Plan, error) {
		for _, outcome := range pass.LastOutcomes() {
			pass.Logf(LevelInfo, "%s: %s", outcome.Label, outcome.Err.(*HostError).Reason)
		}
		var status Object
		reply, err := pass.Probe(request)
		err = errors.Join(err, reply.Decode(&status))
		return Plan{Status: status}, err
	}
	f.Settle()
	expect(t, f.Log, `[{"Level": 1, "Message": "call: UnexpectedReply"}, {"Level": 1, "Message": "event: Skipped"}]`)
	expect(t, f.Parent["status"], `{"why": "busy"}`)
}

func TestConfigGoesOverItsDefaultsAndAnUnknownKeyIsRefused(t *testing.T) {
	type config struct {
		Labels map[string]string `json:"labels"`
	}
	defaults := config{map[string]string{"a": "1"}}
	var seen config
	harness := NewHarness(t, Configured(defaults, func(c config) (Plugin, error) {
		seen = c
		return Plugin{Controllers: []AnyController{Controller[Object]{Parent: thing}}}, nil
	}), Object{})
	harness.Config = Object{"labels": Object{"b": "2"}}
	harness.Settle()
	expect(t, []config{defaults, seen}, `[{"labels": {"a": "1"}}, {"labels": {"a": "1", "b": "2"}}]`)

	harness.Config = Object{"lables": 1}
	expectFailure(t, harness, "Invalid", `config: unknown field "lables"`)
}
