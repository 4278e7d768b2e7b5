// The plugin under `webhooks: true`.

package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"homeostat"
	"homeostat/kinds"
)

type container struct {
	Name  string `json:"name"`
	Image string `json:"image"`
}

type pod struct {
	Spec struct {
		Containers []container `json:"containers"`
	} `json:"spec"`
}

type coarseSpec struct {
	Metres int64   `json:"metres"`
	Note   *string `json:"note"`
}

type fineSpec struct {
	Millimetres int64   `json:"millimetres"`
	Note        *string `json:"note"`
}

type (
	coarse = homeostat.Custom[coarseSpec, struct{}]
	fine   = homeostat.Custom[fineSpec, struct{}]
)

func withWebhooks(greeting string) homeostat.Plugin {
	gauge := homeostat.Kind{APIVersion: "conformance.homeostat.dev/v2", Kind: "Gauge"}
	v1 := homeostat.Version[coarse, fine]{
		APIVersion: "conformance.homeostat.dev/v1", ToStored: refine, FromStored: coarsen, Deprecated: "use v2",
	}
	every := []homeostat.Operation{homeostat.OperationCreate, homeostat.OperationUpdate, homeostat.OperationDelete}
	return homeostat.Plugin{
		Name:    "conformance",
		Version: greeting,
		CRDs:    []homeostat.CRD{{Kind: gauge, Type: fine{}, Versions: []homeostat.AnyVersion{v1}}},
		Reads:   []homeostat.Reads{{Kind: kinds.ConfigMap}},
		Webhooks: []homeostat.AnyWebhook{
			homeostat.Webhook[pod]{
				Name: "inject", Kind: kinds.Pod, Mutate: inject,
				Operations: every[:1], Selector: "conformance", FailurePolicy: "Ignore", Reinvoke: true,
			},
			homeostat.Webhook[fine]{Name: "judge", Kind: gauge, Validate: judge, Operations: every, NamespaceSelector: "!unjudged"},
		},
	}
}

func inject(pass *homeostat.Pass, p *pod, admission homeostat.Admission[pod]) (homeostat.Verdict, error) {
	settings, err := homeostat.Get[object](pass, pass.Ref(kinds.ConfigMap, "sidecar"))
	if settings == nil {
		return homeostat.Deny("no sidecar"), err
	}
	image := settings.Text("data", "image")
	for i := range p.Spec.Containers {
		p.Spec.Containers[i].Image = image
	}
	if sidecar := (container{"sidecar", image}); !slices.Contains(p.Spec.Containers, sidecar) {
		p.Spec.Containers = slices.Insert(p.Spec.Containers, 0, sidecar)
	}
	return homeostat.Admit("injected for " + admission.User), nil
}

func judge(_ *homeostat.Pass, gauge *fine, admission homeostat.Admission[fine]) (homeostat.Verdict, error) {
	old, err := admission.Old()
	switch note := *cmp.Or(gauge.Spec.Note, new("")); {
	case note == "boom":
		panic("boom in judge")
	case note == "keep" && admission.Operation == homeostat.OperationDelete:
		return homeostat.Deny("it is kept"), nil
	case old != nil && gauge.Spec.Millimetres < old.Spec.Millimetres:
		return homeostat.Deny(fmt.Sprint("it may not shrink from ", old.Spec.Millimetres)), nil
	case admission.DryRun:
		return homeostat.Admit("only a dry run"), err
	}
	return homeostat.Admit(), err
}

func refine(gauge coarse) (fine, error) {
	rest, err := strconv.ParseInt(cmp.Or(gauge.Annotations["rest"], "0"), 10, 64)
	delete(gauge.Annotations, "rest")
	return fine{Metadata: gauge.Metadata, Spec: fineSpec{gauge.Spec.Metres*1000 + rest, gauge.Spec.Note}}, err
}

func coarsen(gauge fine) (coarse, error) {
	if rest := gauge.Spec.Millimetres % 1000; rest != 0 {
		if gauge.Annotations == nil {
			gauge.Annotations = map[string]string{}
		}
		gauge.Annotations["rest"] = strconv.FormatInt(rest, 10)
	}
	return coarse{Metadata: gauge.Metadata, Spec: coarseSpec{gauge.Spec.Millimetres / 1000, gauge.Spec.Note}}, nil
}
