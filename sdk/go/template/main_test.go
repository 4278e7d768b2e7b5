package main

import (
	"testing"

	"homeostat"
	"homeostat/kinds"
)

func TestItGreetsAndBecomesReady(t *testing.T) {
	parent := Parent{Metadata: homeostat.Metadata{Name: "hello"}, Spec: Spec{Who: "world"}}
	harness := homeostat.NewHarness(t, plugin, parent)
	harness.Settle()

	if got := harness.Object(kinds.ConfigMap, "hello").Text("data", "greeting"); got != "Hello, world" {
		t.Errorf("the greeting is %q", got)
	}
	if ready := harness.Condition("Ready"); ready.Status != homeostat.True {
		t.Errorf("it is not ready: %s", ready.Message)
	}
}
