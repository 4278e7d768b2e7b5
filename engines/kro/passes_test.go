package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"homeostat"
	"homeostat/kinds"
)

type object = homeostat.Object

// A run is a harness whose plugin a test may replace, as a new version does.
type run struct {
	*homeostat.Harness
	t      *testing.T
	plugin homeostat.Plugin
}

func start(t *testing.T, text string, spec object) *run {
	t.Helper()
	r := &run{t: t, plugin: pluginOf(t, text)}
	current := homeostat.Configured(struct{}{}, func(struct{}) (homeostat.Plugin, error) { return r.plugin, nil })
	r.Harness = homeostat.NewHarness(t, current, object{"metadata": object{"name": "my"}, "spec": spec})
	return r
}

func readyShop(t *testing.T) *run {
	t.Helper()
	r := start(t, testdata(t, "shop.yaml"), object{"regions": []string{"eu", "us"}})
	r.setTier("gold")
	r.Settle()
	r.MakeReady(kinds.Deployment, "my")
	r.Settle()
	r.assertState("ACTIVE", "")
	return r
}

const wholeShop = "Deployment my, ConfigMap my-address, ConfigMap my-settings, Secret my-eu, Secret my-us, Service my"

func (r *run) setTier(name string) {
	r.Insert(kinds.ConfigMap, "tier", object{"data": object{"name": name}})
}

func (r *run) assertChildren(want string) {
	r.t.Helper()
	var names []string
	for _, each := range r.Objects() {
		if idOf(each) != "" {
			names = append(names, each.Ref().String())
		}
	}
	if got := strings.Join(names, ", "); got != want {
		r.t.Errorf("got the children %q, want %q", got, want)
	}
}

func (r *run) assertState(state, words string) {
	r.t.Helper()
	got, ready := r.Parent.Text("status", "state"), r.Condition("Ready")
	if got != state || (ready.Status == homeostat.True) != (state == "ACTIVE") || !strings.Contains(ready.Message, words) {
		r.t.Errorf("got %s and %v, want %s and %q", got, ready, state, words)
	}
}

// assertSteps runs one pass.
func (r *run) assertSteps(want string) homeostat.Plan {
	r.t.Helper()
	plan, err := r.Pass()
	var steps []string
	for _, step := range plan.Steps {
		switch action := step.Action.(type) {
		case homeostat.Apply:
			steps = append(steps, "apply "+homeostat.Ref(action).String())
		case homeostat.Delete:
			steps = append(steps, map[bool]string{false: "delete ", true: "offer "}[step.IfInTheWay]+homeostat.Ref(action).String())
		}
	}
	slices.Sort(steps)
	if got := strings.Join(steps, ", "); got != want || err != nil {
		r.t.Errorf("got the steps %q and %v, want %q", got, err, want)
	}
	return plan
}

func (r *run) assertFails(words string) {
	r.t.Helper()
	if _, err := r.Pass(); err == nil || !strings.Contains(err.Error(), words) {
		r.t.Errorf("got %v, want %q", err, words)
	}
}

func TestEachChildIsMadeOnceWhatItRefersToIsReady(t *testing.T) {
	r := start(t, testdata(t, "shop.yaml"), object{"regions": []string{"us", "eu"}})
	r.assertSteps("")
	r.assertState("IN_PROGRESS", "tier: ConfigMap tier does not exist (and 5 more not ready)")
	r.setTier("gold")
	r.assertSteps("apply ConfigMap my-settings, apply Secret my-eu, apply Secret my-us")
	r.assertSteps("apply Deployment my")
	r.assertSteps("")
	r.assertState("IN_PROGRESS", "web: graph.yaml:44: ${web.status.availableReplicas == web.spec.replicas} has no value yet")
	r.MakeReady(kinds.Deployment, "my")
	r.assertSteps("apply Service my")
	r.assertSteps("apply ConfigMap my-address")
	r.assertSteps("")
	r.assertState("ACTIVE", "")
	assertJSON(t, []any{r.Parent.Get("status", "available"), r.Parent.Get("status", "regions")}, `[1,["my-us","my-eu"]]`)
}

func TestNothingIsWrittenFromAnObjectThatIsAboutToChange(t *testing.T) {
	r := readyShop(t)
	r.Object(kinds.ConfigMap, "my-settings").Set("edited", "data", "tier")
	r.assertSteps("apply ConfigMap my-settings")
	r.assertSteps("")

	r.setTier("silver")
	r.Parent.Set("nginx:2", "spec", "image")
	r.assertSteps("apply ConfigMap my-settings, apply Secret my-eu, apply Secret my-us")
	r.assertSteps("apply Deployment my")
}

func TestChildrenWhoseInputHasGoneStayAsTheyAre(t *testing.T) {
	r := readyShop(t)
	r.Remove(kinds.ConfigMap, "tier")
	before := fmt.Sprint(r.Objects())
	r.Parent.Set([]string{"eu"}, "spec", "regions")
	r.Parent.Set(false, "spec", "exposed")
	r.assertSteps("")
	r.assertState("IN_PROGRESS", "tier does not exist")
	r.Insert(kinds.ConfigMap, "tier", object{})
	r.assertSteps("")
	r.assertState("IN_PROGRESS", "${tier.data.name} has no value yet (no such key: data)")
	r.Remove(kinds.ConfigMap, "tier")
	if after := fmt.Sprint(r.Objects()); after != before {
		t.Errorf("got %s\nwant %s", after, before)
	}

	r.setTier("gold")
	r.assertSteps("delete ConfigMap my-address, delete Secret my-us")
	r.assertSteps("delete Service my")
	r.assertSteps("")
	r.assertState("ACTIVE", "")
}

func TestAChildThatWaitsIsStillRepaired(t *testing.T) {
	r := readyShop(t)
	r.Object(kinds.Deployment, "my").Set(0, "status", "availableReplicas")
	r.Object(kinds.ConfigMap, "my-address").Set("edited", "data", "ip")
	r.assertSteps("apply ConfigMap my-address")
	r.assertState("IN_PROGRESS", "is false (and 2 more not ready)")
	r.assertChildren(wholeShop)
}

func TestANewIDCostsNoChildWhileItWaits(t *testing.T) {
	r := readyShop(t)
	r.Remove(kinds.ConfigMap, "tier")
	r.plugin = pluginOf(t, strings.NewReplacer("id: regions", "id: zones", "${regions.", "${zones.").Replace(testdata(t, "shop.yaml")))
	r.assertSteps("")
	r.setTier("gold")
	r.assertSteps("apply Secret my-eu, apply Secret my-us")
	r.assertChildren(wholeShop)
}

func TestARenamedChildGivesWayToItsSuccessorAndOtherwiseGoesLast(t *testing.T) {
	first := strings.Replace(configMap("a", "", "x"), "name: a", `name: "${schema.spec.name}"`, 1)
	r := start(t, graphOf("", first, configMap("b", "", "${a.metadata.name}")), object{"name": "old"})
	r.Settle()
	r.Parent.Set("new", "spec", "name")
	r.assertSteps("apply ConfigMap new, offer ConfigMap old")
	r.assertSteps("apply ConfigMap b, delete ConfigMap old")
}

func TestAConditionOnAnotherObjectPrunesOnlyWhenItIsKnownToBeFalse(t *testing.T) {
	flag := `{id: flag, externalRef: {apiVersion: v1, kind: Secret, metadata: {name: flag}}}`
	r := start(t, graphOf("", flag, configMap("a", `includeWhen: ["${string(flag.data.on) == 'yes'}"]`, "x")), object{})
	r.Insert(kinds.Secret, "flag", object{"data": object{"on": "eWVz"}})
	r.assertSteps("apply ConfigMap a")
	r.Insert(kinds.Secret, "flag", object{})
	r.assertSteps("")
	r.Remove(kinds.Secret, "flag")
	r.assertSteps("")
	r.Insert(kinds.Secret, "flag", object{"data": object{"on": "bm8="}})
	r.assertSteps("delete ConfigMap a")
}

func TestARetainedChildIsNotTakenBackByWaiting(t *testing.T) {
	claims := `{id: claims, forEach: [z: "${schema.spec.zones}"], template: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: "${z}"}}}`
	r := start(t, graphOf("", claims), object{"zones": []string{"a", "b"}})
	r.Settle()
	r.Parent.Set([]string{"a"}, "spec", "zones")
	r.Settle()
	r.Parent["spec"] = object{}
	r.Settle()
	if !isRetained(r.Object(kinds.PersistentVolumeClaim, "b")) || isRetained(r.Object(kinds.PersistentVolumeClaim, "a")) {
		t.Errorf("got %v", r.Objects())
	}
}

func TestALoopGivesEveryCombinationAndIsReadyWhenEachIs(t *testing.T) {
	grid := `{id: grid, forEach: [z: "${schema.spec.zones}", i: "${lists.range(schema.spec.size)}"], readyWhen: ["${has(each.data)}"], ` +
		`template: {apiVersion: v1, kind: ConfigMap, metadata: {name: "${z}${string(i)}"}}}`
	all := configMap("all", "", `${grid.map(it, it.metadata.name).join(" ")} ${string(schema.spec.ratio / 2.0)}`)
	r := start(t, graphOf("", grid, all), object{"zones": []string{"b", "a"}, "size": 2, "ratio": 1})
	for _, name := range []string{"a0", "a1", "b0", "b1"} {
		r.Settle()
		r.assertState("IN_PROGRESS", "${has(each.data)} is false")
		r.Object(kinds.ConfigMap, name).Set("x", "data", "v")
	}
	r.Settle()
	assertJSON(t, r.Object(kinds.ConfigMap, "all").Get("data", "v"), `"b0 b1 a0 a1 0.5"`)

	r.Parent.Set([]string{"a", "a"}, "spec", "zones")
	r.assertFails("graph.yaml:7: grid gives ConfigMap a0, which grid has given already")
	r.Parent.Set(501, "spec", "size")
	r.assertFails("graph.yaml:7: grid would have more than 1000 objects")
	r.assertState("ERROR", "more than 1000")
}

func TestTextIsBuiltFromWhatASelectorFinds(t *testing.T) {
	r := start(t, testdata(t, "scraper.yaml"), object{"team": "red"})
	r.Settle()
	r.assertState("ACTIVE", "")
	assertJSON(t, []any{r.Condition("HasTargets").Status, r.Condition("ResourcesReady").Status}, `["False",""]`)

	for name, team := range map[string]string{"b": "red", "a": "red", "c": "blue", "other/d": "red"} {
		labels := object{"team": team, "z": "", "app": ""}
		r.Insert(kinds.Service, name, object{"metadata": object{"labels": labels}, "spec": object{"ports": []object{{"port": 80}}}})
	}
	r.Settle()
	assertJSON(t, r.Object(kinds.ConfigMap, "my")["data"], `{"labels":"[[\"app\",\"team\",\"z\"],[\"app\",\"team\",\"z\"]]","targets":"a:80\nb:80\n"}`)
	assertJSON(t, []any{r.Condition("HasTargets").Status, r.Parent.Get("status", "targets")}, `["True",2]`)

	r.Parent.Set("red),x notin (y", "spec", "team")
	r.assertFails("graph.yaml:19: the selector of services")
}

func TestASelectorWithNoValuePicksNothing(t *testing.T) {
	for _, selector := range []string{"${schema.spec.?name}", "${omit()}", "${{'app': 'web'}}"} {
		pods := fmt.Sprintf(`{id: pods, externalRef: {apiVersion: v1, kind: Pod, metadata: {selector: %q}}}`, selector)
		start(t, graphOf("", pods), object{}).assertFails("it must be a map with matchLabels")
	}
}

func TestAConditionKeepsItsLastValueAndAFieldThatFailsHoldsUpNoChild(t *testing.T) {
	status := `status: {share: "${6 / schema.spec.size}", conditions: ["${runtime.newCondition({type: 'Named', status: 'True', reason: schema.spec.name})}"]}`
	r := start(t, graphOf(status, configMap("a", "", "${string(schema.spec.size)}")), object{"name": "First", "size": 2})
	r.Settle()
	r.Parent["spec"] = object{"size": 0}
	r.assertSteps("apply ConfigMap a")
	assertJSON(t, []any{r.Condition("Named").Reason, r.Parent.Get("status", "state"), r.Parent.Get("status", "share")}, `["First","ERROR",null]`)
}

func TestASuspendedParentWritesNoChild(t *testing.T) {
	r := readyShop(t)
	r.Parent.Set("suspended", "metadata", "annotations", "kro.run/reconcile")
	r.Parent.Set(false, "spec", "exposed")
	r.setTier("silver")
	r.assertSteps("")
	r.assertState("IN_PROGRESS", "kro.run/reconcile")
}

func TestChildrenAreDeletedBeforeWhatTheyReferTo(t *testing.T) {
	r := readyShop(t)
	r.Remove(kinds.ConfigMap, "tier")
	r.Phase = homeostat.Deleting
	r.assertSteps("delete ConfigMap my-address, delete Secret my-eu, delete Secret my-us")
	r.assertSteps("delete Service my")
	r.Object(kinds.Deployment, "my").Set("2024-01-01T00:00:00Z", "metadata", "deletionTimestamp")
	r.assertSteps("")
	r.assertState("DELETING", "it waits until Deployment my has gone")
	r.Remove(kinds.Deployment, "my")
	if r.assertSteps("delete ConfigMap my-settings").Finished || !r.assertSteps("").Finished {
		t.Error("it must finish once the last child has gone")
	}
}

func TestNoChildIsDeletedWhenTheParentOrphansThem(t *testing.T) {
	for _, orphan := range []func(*run){
		func(r *run) { r.Parent.Set([]string{"orphan"}, "metadata", "finalizers") },
		func(r *run) { r.Object(kinds.Service, "my").Set(nil, "metadata", "ownerReferences") },
	} {
		r := readyShop(t)
		r.Phase = homeostat.Deleting
		orphan(r)
		if !r.assertSteps("").Finished {
			t.Error("it must finish at once")
		}
		r.assertChildren(wholeShop)
	}
}

func TestCodeTakesTheGraphsPlaceWithNoWrite(t *testing.T) {
	r := start(t, graphOf("", configMap("a", "", "${schema.spec.name}")), object{"name": "x"})
	r.Settle()
	before := fmt.Sprint(r.Objects(), r.Parent.Get("metadata", "finalizers"))
	r.plugin.Controllers = []homeostat.AnyController{homeostat.Controller[object]{
		Name: "main", Parent: r.plugin.CRDs[0].Kind, Owns: []homeostat.Owns{{Kind: kinds.ConfigMap}}, Finalize: true,
		Desire: func(_ *homeostat.Pass, parent *object) ([]homeostat.Child, error) {
			body := object{"metadata": object{"labels": object{"kro.run/node-id": "a"}}, "data": object{"v": parent.Get("spec", "name")}}
			return []homeostat.Child{{Kind: kinds.ConfigMap, Name: "a", Body: body}}, nil
		},
	}}
	r.assertSteps("")
	if after := fmt.Sprint(r.Objects(), r.Parent.Get("metadata", "finalizers")); after != before {
		t.Errorf("got %s\nwant %s", after, before)
	}
}
