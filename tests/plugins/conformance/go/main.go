// The conformance plugin, as ../README.md specifies it.
package main

import (
	"errors"
	"os"
	"time"

	"homeostat"
	"homeostat/kinds"
)

// As k8s.io/api does, through klog. It panics unless the host gives the program a name.
var _ = os.Args[0]

type object = homeostat.Object

type config struct {
	Greeting string `json:"greeting"`
	Webhooks bool   `json:"webhooks"`
	Outside  *struct {
		TCPPort uint16 `json:"tcpPort"`
	} `json:"outside"`
}

var defaults = config{Greeting: "hello"}

type trial = homeostat.Custom[spec, status]

type spec struct {
	Case    string `json:"case"`
	Big     *int64 `json:"big"`
	Payload object `json:"payload,omitempty"`
}

type status struct {
	Report object `json:"report,omitempty"`
}

var (
	trialKind = homeostat.Kind{APIVersion: "conformance.homeostat.dev/v1", Kind: "Trial"}
	token     = kinds.Secret.Ref("other", "token")
)

func plugin(config config) (homeostat.Plugin, error) {
	if config.Greeting == "" {
		return homeostat.Plugin{}, errors.New("greeting is empty")
	}
	if config.Webhooks {
		return withWebhooks(config.Greeting), nil
	}
	if config.Outside != nil {
		return outside(config.Greeting, config.Outside.TCPPort), nil
	}
	return homeostat.Plugin{
		Name:    "conformance",
		Version: config.Greeting,
		CRDs:    []homeostat.CRD{{Kind: trialKind, Type: trial{}}},
		Controllers: []homeostat.AnyController{
			homeostat.Controller[trial]{
				Name: "trial", Parent: trialKind, Finalize: true, Desire: desire, Reconcile: reconcile,
				Owns: []homeostat.Owns{{Kind: kinds.ConfigMap}},
			},
			homeostat.Controller[object]{
				Name: "plain", Parent: kinds.Secret, Selector: "conformance=plain", Desire: desirePlain,
				Owns: []homeostat.Owns{{Kind: kinds.ConfigMap, Options: homeostat.ChildOptions{Update: homeostat.UpdateHold}}},
			},
		},
		Reads: []homeostat.Reads{{Kind: kinds.Secret, Namespaces: []string{"other"}, Names: []string{"token"}}},
		Changes: []homeostat.Changes{
			{Kind: kinds.Pod, Verbs: []string{"patch", "delete", "evict"}, Subresources: []string{"status"}},
		},
		Probes: []homeostat.Endpoint{
			{
				Protocol: "http", To: []string{"own/services"}, Ports: []uint16{80},
				Methods: []string{"POST"}, Paths: []string{"/ask"}, Secrets: []string{"token"},
			},
			{Protocol: "tcp", To: []string{"own/pods"}},
			{Protocol: "exec", To: []string{"own/pods"}, Commands: [][]string{{"cat", "-"}}},
		},
		Calls: []homeostat.Endpoint{{Protocol: "https", To: []string{"api.example.com"}}},
	}, nil
}

func desirePlain(pass *homeostat.Pass, _ *object) ([]homeostat.Child, error) {
	return []homeostat.Child{{Kind: kinds.ConfigMap, Name: pass.Parent().Name, Body: object{"data": object{"a": "b"}}}}, nil
}

func desire(pass *homeostat.Pass, parent *trial) ([]homeostat.Child, error) {
	switch parent.Spec.Case {
	case "children":
		tuned := homeostat.ChildOptions{
			Update: homeostat.UpdateRecreate, Ignore: []string{".data.seed"}, Keep: new(true), Adopt: new(true), Force: new(false),
			Disposable: new(true),
		}
		return []homeostat.Child{
			{Kind: kinds.ConfigMap, Name: "plain", Body: object{"data": object{"text": "héllo \"wörld\" ☃ 😀\n"}}},
			{Kind: kinds.ConfigMap, Name: "tuned", Options: tuned},
			{Kind: kinds.ConfigMap, Name: "once", Wave: 2, Options: homeostat.ChildOptions{Update: homeostat.UpdateCreateOnly}},
		}, nil
	case "integers":
		return []homeostat.Child{{Kind: kinds.ConfigMap, Name: "big", Body: object{"payload": parent.Spec.Payload}}}, nil
	case "fail-backoff":
		return nil, &homeostat.Failure{Reason: "Flaky", Message: "try again"}
	case "fail-on-change":
		return nil, homeostat.Invalid("mend the spec")
	case "fail-host":
		_, err := homeostat.Get[object](pass, token)
		return nil, err
	case "panic-desire":
		panic("boom in desire")
	}
	return nil, nil
}

func reconcile(pass *homeostat.Pass, parent *trial, diff homeostat.Diff) (plan homeostat.Plan, err error) {
	var report object
	switch parent.Spec.Case {
	case "diff":
		report = object{"phase": pass.Phase(), "changes": each(diff.Changes, reportChange)}
	case "observe":
		report, err = observe(pass)
	case "probe":
		report = object{"replies": probe(pass)}
	case "integers":
		var found *object
		found, err = homeostat.Get[object](pass, pass.Ref(kinds.ConfigMap, "present"))
		report = object{"big": parent.Spec.Big, "payload": parent.Spec.Payload, "found": found}
	case "chance":
		report = chance()
	case "transports":
		report = transports()
	case "actions":
		return actions(pass), nil
	case "fail-after":
		retry := homeostat.After(2500 * time.Millisecond)
		return plan, &homeostat.Failure{Reason: "Busy", Message: "try later", Retry: retry, Status: status{object{"busy": true}}}
	case "panic-reconcile":
		panic("boom in reconcile")
	default:
		return plan, nil
	}
	return homeostat.Plan{Status: status{report}}, err
}

func init() { homeostat.Export(homeostat.Configured(defaults, plugin)) }

func main() {}
