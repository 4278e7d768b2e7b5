// Reads and desires the generated types, and checks what is sent.
package main

import (
	"encoding/json"
	"os"
	"reflect"
	"testing"

	"homeostat"
	"homeostat/kinds"
)

func desireTypes(pass *homeostat.Pass, _ *homeostat.Object) ([]homeostat.Child, error) {
	source, err := homeostat.Get[Widget](pass, pass.Ref(WidgetKind, "source"))
	if err != nil {
		return nil, err
	}
	classes, err := homeostat.Find[WidgetClass](pass, homeostat.Query{Kind: WidgetClassKind})
	if err != nil {
		return nil, err
	}
	zeros := WidgetSpec{
		Title: new(""), Enabled: new(false), Replicas: new(int64(0)),
		PodIPs: []*string{}, SelfSigned: homeostat.Object{}, Rules: []WidgetSpecRules{{}},
	}
	return []homeostat.Child{
		{Kind: OptionKind, Name: "made", Body: Option{}},
		{Kind: RecordKind, Name: "made", Body: Record{Spec: homeostat.Object{"phase": source.Status.Phase}}},
		{Kind: WidgetKind, Name: "copy", Body: Widget{Spec: source.Spec}},
		{Kind: WidgetKind, Name: "zeros", Body: Widget{Spec: zeros}},
		{Kind: WidgetClassKind, Name: "made", Body: WidgetClass{Driver: classes[len(classes)-1].Driver, IsDefault: new(false)}},
	}, nil
}

func TestGeneratedTypesAreReadAndSent(t *testing.T) {
	file, err := os.Open("objects.json")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var objects struct{ Given, Sent []homeostat.Object }
	decoder := json.NewDecoder(file)
	decoder.UseNumber()
	if err := decoder.Decode(&objects); err != nil {
		t.Fatal(err)
	}
	kindOf := func(ref homeostat.Ref) homeostat.Kind {
		return homeostat.Kind{APIVersion: ref.APIVersion, Kind: ref.Kind}
	}

	owns := []homeostat.Owns{{Kind: OptionKind}, {Kind: RecordKind}, {Kind: WidgetKind}, {Kind: WidgetClassKind}}
	harness := homeostat.NewHarness(t, homeostat.Plugin{
		Name:    "types",
		Version: "1",
		Reads:   []homeostat.Reads{{Kind: WidgetKind}, {Kind: WidgetClassKind}},
		Controllers: []homeostat.AnyController{
			homeostat.Controller[homeostat.Object]{Name: "main", Parent: kinds.ConfigMap, Owns: owns, Desire: desireTypes},
		},
	}, homeostat.Object{})
	for _, given := range objects.Given {
		harness.Insert(kindOf(given.Ref()), given.Ref().Name, given)
	}
	harness.Settle()

	if namespace := harness.Object(WidgetClassKind, "made").Ref().Namespace; namespace != "" {
		t.Errorf("the class is in the namespace %s", namespace)
	}
	for _, sent := range objects.Sent {
		found := harness.Object(kindOf(sent.Ref()), sent.Ref().Name)
		found["metadata"] = sent["metadata"]
		if !reflect.DeepEqual(found, sent) {
			t.Errorf("got %v, want %v", found, sent)
		}
	}
}
