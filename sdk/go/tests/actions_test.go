package tests

import (
	"net/http"
	"testing"

	. "homeostat"
	"homeostat/hosthttp"
	"homeostat/kinds"
)

// planning has every plan take these steps.
func (f *fixture) planning(steps ...Step) {
	f.reconcile = func(*Pass, Diff) (Plan, error) { return Plan{Steps: steps}, nil }
}

func TestAOneTimeKeyGoesIntoASecretAndStays(t *testing.T) {
	var runs []Invocation
	order := ActionFunc[string, map[string]string]{Name: "order"}
	order.Run = func(pass *Pass, url string, run Invocation) (map[string]string, error) {
		runs = append(runs, run)
		pod, _ := Get[Object](pass, pass.Ref(kinds.Pod, "p"))
		key, err := bodyOf(http.Post(url, "", nil))
		return map[string]string{"key": key, "pod": pod.Ref().Name}, err
	}
	f := newFixtureWith(t, order)
	f.Insert(kinds.Pod, "p", nil)
	f.Answer = hosthttp.Serve(saying("once"))
	f.desire = func(pass *Pass) ([]Child, error) {
		secret, _ := LoadGeneratedSecret(pass, "key")
		values, _, err := order.Result(pass)
		if !secret.Fill(values) {
			return nil, err
		}
		return []Child{secret.Child()}, err
	}
	f.reconcile = func(_ *Pass, diff Diff) (Plan, error) {
		plan := diff.Converge()
		if len(diff.Changes) == 0 {
			plan.Add(Step{Action: order.With("http://web.test/keys")})
		}
		return plan, nil
	}
	expect(t, f.Settle().Acknowledge, `null`)
	expect(t, f.Object(kinds.Secret, "key")["data"], text(map[string][]byte{"key": []byte("once"), "pod": []byte("p")}))
	if len(runs) != 1 {
		t.Fatalf("it ran %d times", len(runs))
	}
	expect(t, []any{runs[0].Controller, runs[0].Parent.Ref().Name, len(runs[0].Key)}, `["thing", "parent", 36]`)
}

func TestFillPutsNewValuesOverThoseThatTheSecretHas(t *testing.T) {
	f, values := newFixture(t), map[string]string{"a": "1", "b": "1"}
	f.desire = func(pass *Pass) ([]Child, error) {
		secret, err := LoadGeneratedSecret(pass, "key")
		secret.Fill(values)
		return []Child{secret.Child()}, err
	}
	f.Settle()
	values = map[string]string{"b": "2"}
	f.Settle()
	expect(t, f.Object(kinds.Secret, "key")["data"], `{"a": "MQ==", "b": "Mg=="}`)
}

func TestAPlanAcknowledgesWhatThePassHasReadOnceEach(t *testing.T) {
	nothing := ActionFunc[int, struct{}]{Name: "nothing", Run: func(*Pass, int, Invocation) (struct{}, error) { return struct{}{}, nil }}
	echo := ActionFunc[int64, int64]{Name: "echo", Run: func(_ *Pass, n int64, _ Invocation) (int64, error) { return n, nil }}
	f := newFixtureWith(t, nothing, echo)
	f.planning(Step{Action: nothing.With(0)}, Step{Action: echo.With(1<<53 + 1), Label: "big"}, Step{Action: echo.With(2)})
	if _, err := f.Pass(); err != nil {
		t.Fatal(err)
	}
	var seen []any
	read := func(pass *Pass, label string) {
		value, found, err := Result[any](pass, label)
		seen = append(seen, []any{value, found, err})
	}
	f.desire = func(pass *Pass) ([]Child, error) { read(pass, "nothing"); read(pass, "absent"); return nil, nil }
	f.reconcile = func(pass *Pass, _ Diff) (Plan, error) {
		read(pass, "big")
		read(pass, "nothing")
		_, found, err := Result[string](pass, "echo")
		seen = append(seen, found, err.Error())
		return Plan{}, nil
	}
	plan, err := f.Pass()
	expect(t, []any{plan.Acknowledge, err}, `[["big", "nothing"], null]`)
	expect(t, seen, `[[null, true, null], [null, false, null], [9007199254740993, true, null], [null, true, null],
		false, "the result of echo cannot be decoded: .: this number does not fit a Go string"]`)
}

func TestAnActionRunsOnceUnlessItsStepRepeats(t *testing.T) {
	keys := map[string]map[string]bool{"once": {}, "again": {}}
	note := ActionFunc[string, struct{}]{Name: "note", Run: func(_ *Pass, name string, run Invocation) (struct{}, error) {
		keys[name][run.Key] = true
		return struct{}{}, nil
	}}
	f := newFixtureWith(t, note)
	f.planning(Step{Action: note.With("once")}, Step{Action: note.With("again"), Label: "again", Repeat: true})
	for range 5 {
		_, err := f.Pass()
		expect(t, err, `null`)
	}
	expect(t, []any{len(keys["once"]), len(keys["again"])}, `[1, 5]`)
}

func TestAnActionsFailureReachesTheTestAndItsRetryHasTheSameKey(t *testing.T) {
	keys := map[string]int{}
	refused := ActionFunc[bool, any]{Name: "refused", Run: func(_ *Pass, panics bool, run Invocation) (any, error) {
		if panics {
			panic("boom")
		}
		keys[run.Key]++
		return nil, &Failure{Reason: "Refused", Message: "no"}
	}}
	fine := ActionFunc[any, any]{Name: "fine", Run: func(*Pass, any, Invocation) (any, error) { return nil, nil }}
	f := newFixtureWith(t, refused, fine)
	f.planning(Step{Action: refused.With(false)}, Step{Action: fine.With(nil)})
	expectFailure(t, f.Harness, "Refused", "no")
	expectFailure(t, f.Harness, "Refused", "no")
	expect(t, len(keys), `1`)
	f.planning(Step{Action: refused.With(true)})
	expectFailure(t, f.Harness, "Panicked", "boom")
	f.planning(Step{Action: Act{Name: "refused", Input: "text"}})
	expectFailure(t, f.Harness, "Undecodable", "the input of refused")
}

func TestTheHostTakesLoginsAndMetrics(t *testing.T) {
	oauth2 := OAuth2Login(OAuth2{TokenURL: "https://login.test/token", Scopes: []string{"a"}, InBody: true, Parameters: map[string]string{"b": "c"}})
	aws := AWSLogin(AWS{Region: "eu-north-1", Service: "iam", RoleARN: "arn:aws:iam::1:role/r", STSURL: "https://sts.test/"})
	to, secrets := []string{"api.test"}, []string{"client"}
	value := MetricValue{Name: "things", Labels: map[string]string{"state": "ready"}}
	reconcile := func(*Pass, *Object, Diff) (Plan, error) { return Plan{Metrics: []MetricValue{value}}, nil }
	plugin := Plugin{
		Name: "things", Version: "1",
		Controllers: []AnyController{Controller[Object]{Name: "thing", Parent: thing, Reconcile: reconcile}},
		Calls: []Endpoint{
			{Protocol: "https", To: to, Secrets: secrets, Credentials: &Credentials{Secret: "client", As: oauth2}, TLS: &TLS{CA: "client"}},
			{Protocol: "https", To: to, Operations: []string{"Get*"}, Credentials: &Credentials{ServiceAccount: "ns/a", Audience: "sts", As: aws}},
		},
		Metrics: []Metric{
			{Name: "things", Type: GaugeMetric, Help: "Things.", Labels: map[string][]string{"state": {"ready"}}},
			{Name: "runs_total", Type: CounterMetric, Help: "Runs."},
		},
	}
	harness := NewHarness(t, plugin, Object{})
	harness.Settle()
	value.Name = "undeclared"
	expectFailure(t, harness, "InvalidPlan", "undeclared")

	var configured []Endpoint
	if err := (Reply{Body: []byte(text(plugin.Calls))}).Decode(&configured); err != nil {
		t.Fatal(err)
	}
	expect(t, configured, text(plugin.Calls))
}

func TestACustomResourceWithNoStatusYetIsNotReady(t *testing.T) {
	part := Kind{APIVersion: "others.example.com/v1", Kind: "Part"}
	harness := NewHarness(t, Plugin{
		Name: "things", Version: "1",
		CRDs: []CRD{{Kind: thing, Type: struct{}{}}},
		Controllers: []AnyController{Controller[Object]{
			Name: "thing", Parent: thing, Owns: []Owns{{Kind: part}},
			Desire: func(*Pass, *Object) ([]Child, error) { return []Child{{Kind: part, Name: "a"}}, nil },
			Reconcile: func(_ *Pass, _ *Object, diff Diff) (Plan, error) {
				plan := diff.Converge()
				plan.Conditions = []Condition{diff.Ready()}
				return plan, nil
			},
		}},
	}, Object{})
	harness.Settle()
	expect(t, harness.Condition("Ready").Message,
		text(`Part a: it has no status yet (if its kind never gets one, annotate it with homeostat.dev/no-status: "true")`))
	harness.MakeReady(part, "a")
	harness.Settle()
	expect(t, harness.Condition("Ready").Status, `"True"`)
}
