// Taking over what the real helm rendered. The take-over itself needs an API server: see tests/engines/helm.rs.

package tests

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"slices"
	"testing"
	"time"

	"homeostat-engines/helm/render"
	"homeostat-engines/helm/stable"
	"homeostat/kinds"
)

func TestEveryFieldKeepsWhatHelmRendered(t *testing.T) {
	const values = "hooks: false"
	helms := helmTemplate(t, "../testdata/ledger", values)
	earlier := &stable.Earlier{SameInputs: true, Objects: func([]render.Object) ([]render.Object, error) { return helms, nil }}
	var record stable.Record
	renderWith := func(values string, earlier *stable.Earlier) (bodies []string) {
		resolved, all, err := chartOf(fromFolder("../testdata/ledger")).Resolve(parse(values))
		nothing := func(_, _, _, _ string) (map[string]any, error) { return map[string]any{}, nil }
		environment := render.Environment{Name: "shop", Namespace: "demo", Revision: 1, KubeVersion: "1.34", Lookup: nothing}
		objects, complete, err := record.Render(must(render.New(must(resolved, err), all, environment)), time.Now(), earlier)
		equal(t, must(complete, err), true)
		return bodiesOf(objects)
	}
	equal(t, renderWith(values, earlier), bodiesOf(helms))
	equal(t, renderWith(values, nil), bodiesOf(helms))
	equal(t, renderWith(values+"\nunused: 1", nil), bodiesOf(helms))
}

func bodiesOf(objects []render.Object) (bodies []string) {
	for _, rendered := range objects {
		if rendered.Text("kind") != "Pod" {
			bodies = append(bodies, written(rendered.Object))
		}
	}
	slices.Sort(bodies)
	return bodies
}

func (s shop) insertHelmRelease(status, version, values string) {
	var zipped bytes.Buffer
	writer := gzip.NewWriter(&zipped)
	chart := object{"metadata": object{"name": "ledger", "version": version}}
	must(0, json.NewEncoder(writer).Encode(object{"version": 1, "info": object{"status": status}, "chart": chart, "config": parse(values)}))
	must(0, writer.Close())
	s.Insert(kinds.Secret, "sh.helm.release.v1.shop.v1", object{
		"metadata": object{"labels": object{"owner": "helm", "name": "shop", "version": "1", "status": status}},
		"data":     object{"release": []byte(base64.StdEncoding.EncodeToString(zipped.Bytes()))},
	})
}

func TestOnlyTheSameChartAndValuesAreAdopted(t *testing.T) {
	s := newShop(t, fromFolder("../testdata/ledger"), "{}")
	s.Config = object{"adopt": true}
	s.insertHelmRelease("pending-upgrade", "0.9.0", "{}")
	says(t, s.failure(), "Helm's release is pending-upgrade")
	s.insertHelmRelease("deployed", "0.8.0", "{}")
	says(t, s.failure(), "ledger 0.8.0, and the plugin has ledger 0.9.0")
	s.insertHelmRelease("deployed", "0.9.0", "{host: elsewhere}")
	says(t, s.failure(), "spec.host differs", "helm get values shop")
	equal(t, len(s.Objects()), 1)

	s.change("{host: elsewhere, image: 'ledger:1'}")
	equal(t, s.names(kinds.Job), []string(nil))
	s.assertRest()
}

func TestNothingIsInstalledBesideAnObjectThatIsInTheWay(t *testing.T) {
	s := newShop(t, fromFolder("../testdata/ledger"), "{}")
	s.Insert(kinds.Deployment, "shop", object{})
	says(t, s.failure(), "Deployment shop exists", "config.adopt")
	equal(t, len(s.Objects()), 1)
}
