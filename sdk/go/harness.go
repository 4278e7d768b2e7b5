//go:build !wasip1

// Runs a plugin's passes natively, with no Wasm and no cluster.

package homeostat

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"time"
)

// A Harness runs one plugin for one parent under go test. It is not part of a component.
//
// The plugin's code runs in the test's goroutine. The diff, the checks, the steps and the status are the host's own,
// on objects in memory, so it needs the homeostat command: the one that HOMEOSTAT_BIN names, or else the one on PATH.
// The grant is all that the manifest asks for. It fills in the defaults of the plugin's CRDs, and validates nothing.
//
// An object with no namespace goes in the parent's, which is "default" unless given. Where a method takes a
// name, NAMESPACE/NAME tells namesakes apart.
// The fields may be changed between passes.
type Harness struct {
	// Parent has the status that was last written.
	Parent Object
	// Config is the administrator's config.
	Config any
	// Controller names the one to run. Empty means the first for the parent's kind,
	// or the first of all for a parent that gives no kind.
	Controller string
	Phase      Phase
	// Now starts at 1,700,000,000 seconds after the Unix epoch.
	Now time.Time
	// Answer answers probes, calls and the requests of actions. hosthttp.Serve and hostnet.Serve make one.
	Answer func(Request) (Reply, error)
	// Log holds what passes have written with [Pass.Logf].
	Log []LogLine

	t       TestingT
	source  AnyPlugin
	objects []Object
	memory  any
	// inserted waits for the next call, since Config and Controller may be set after Insert.
	inserted []Object
	// forced is laid over the next diff here, since the protocol cannot carry all that a Change holds.
	forced []Change
	// kinds are those that the test has named, which the manifest may not.
	kinds, complete []Kind
}

// TestingT is what a [Harness] needs of a *testing.T.
type TestingT interface {
	Helper()
	Fatalf(format string, args ...any)
}

// A LogLine is one line of a plugin's log.
type LogLine struct {
	Level   Level
	Message string
}

// NewHarness takes a parent of any type whose JSON is in API form.
// A struct gives its zero values too, so use an [Object] to test defaults.
func NewHarness(t TestingT, plugin AnyPlugin, parent any) *Harness {
	now := time.Unix(1_700_000_000, 0).UTC()
	return &Harness{Parent: objectOf(plain(parent)), Config: Object{}, Phase: Active, Now: now, t: t, source: plugin}
}

// NewHarnessFromRecording starts where a pass that homeostat record saved did. It ends the test for a bad file.
//
// A pass that asks for something which the recorded one did not fails with NotRecorded.
// Give it with [Harness.Insert], [Harness.AssumeComplete] or the field Answer.
func NewHarnessFromRecording(t TestingT, plugin AnyPlugin, path string) *Harness {
	t.Helper()
	h := NewHarness(t, plugin, nil)
	var loaded Object
	text, err := os.ReadFile(path)
	if err == nil {
		loaded, err = (&session{harness: h}).run(Object{"call": "load", "recording": string(text)})
	}
	if err != nil {
		t.Fatalf("%s: %v", path, err)
		return nil
	}
	h.Config, h.Controller, h.Phase = loaded["config"], loaded.Text("controller"), Phase(loaded.Text("phase"))
	h.Now = time.UnixMilli(loaded.Int("nowMs")).UTC()
	h.store(loaded.Object("state"))
	return h
}

// AssumeComplete says that a harness from a recording holds every object of this kind, so any other is absent.
func (h *Harness) AssumeComplete(kind Kind) {
	h.complete = append(h.complete, kind)
}

// Pass runs one pass, takes its steps and writes its status. Its error is a [Failure], which may be an action's.
func (h *Harness) Pass() (Plan, error) {
	plan, _, err := h.pass()
	return plan, err
}

func (h *Harness) pass() (plan Plan, atRest bool, err error) {
	s := &session{harness: h}
	result, err := h.call(s, Object{"call": "pass"})
	if h.store(result.Object("state")); err != nil {
		return Plan{}, false, err
	}
	return s.plan, result.Bool("atRest"), nil
}

// Settle runs passes until one changes no object, sends no call, runs no action and leaves no new outcome, and returns
// that one's plan. It ends the test if a pass fails, or after 100.
func (h *Harness) Settle() Plan {
	h.t.Helper()
	for passes := 1; ; passes++ {
		before := encode(h.Parent["status"])
		plan, atRest, err := h.pass()
		switch status := encode(h.Parent["status"]); {
		case err != nil:
			h.t.Fatalf("the pass failed: %v", err)
		case atRest:
		case passes < 100:
			continue
		case status != before:
			h.t.Fatalf("the status still changes after 100 passes: from %s to %s", before, status)
		default:
			h.t.Fatalf("the plugin still takes steps after 100 passes: %#v", plan.Steps)
		}
		return plan
	}
}

// Condition returns the parent's condition of this type, or a zero one.
func (h *Harness) Condition(conditionType string) Condition {
	found := conditionOf(h.Parent.Object("status"), conditionType)
	return Condition{
		Type:    found.Text("type"),
		Status:  ConditionStatus(found.Text("status")),
		Reason:  found.Text("reason"),
		Message: found.Text("message"),
	}
}

// Objects returns every object but the parent, sorted.
func (h *Harness) Objects() []Object {
	h.t.Helper()
	if err := h.flush(); err != nil {
		h.t.Fatalf("cannot insert an object: %v", err)
	}
	return slices.Clone(h.objects)
}

// Object returns the object of this kind and name, beside the parent or else in any namespace, or nil.
// Changing it is an edit by someone else. Ask again after a pass that writes to it.
func (h *Harness) Object(kind Kind, name string) Object {
	h.t.Helper()
	return named(h.Objects(), Object.Ref, kind, name, h.home)
}

// Insert adds or replaces an object that is nobody's child. The body is as that of a [Child].
func (h *Harness) Insert(kind Kind, name string, body any) {
	namespace, name := splitName(name)
	object := h.apiObject(kind, name, body)
	if namespace != "" {
		object.Set(namespace, "metadata", "namespace")
	}
	h.inserted = append(h.inserted, object)
}

// Remove removes an object, as someone else would.
func (h *Harness) Remove(kind Kind, name string) {
	h.t.Helper()
	target := h.existing(kind, name).Ref()
	h.objects = slices.DeleteFunc(h.objects, func(o Object) bool { return o.Ref() == target })
}

// MakeReady gives an object the status that its own controller would write once all is well.
func (h *Harness) MakeReady(kind Kind, name string) {
	h.t.Helper()
	object := h.existing(kind, name)
	if object == nil {
		return
	}
	result, err := h.call(&session{harness: h}, Object{"call": "makeReady", "target": refJSON(object.Ref())})
	if err != nil {
		h.t.Fatalf("cannot make %s ready: %v", object.Ref(), err)
	}
	object["status"] = withRef(result.Objects("state", "objects"), object.Ref())["status"]
	h.store(result.Object("state"))
}

// ForceState shows a child like this in the next pass, however it stands.
func (h *Harness) ForceState(kind Kind, name string, change Change) {
	change.Target = kind.Ref(splitName(name))
	if change.State == Blocked && change.Err == nil {
		change.Err = &HostError{Reason: "NotSynced", Message: "the test has blocked it"}
	}
	h.forced = append(h.forced, change)
}

func (h *Harness) withForced(changes []*Change) []*Change {
	for _, forced := range h.forced {
		kind, name := Kind{APIVersion: forced.Target.APIVersion, Kind: forced.Target.Kind}, forced.Target.Namespace+"/"+forced.Target.Name
		if change := named(changes, func(c *Change) Ref { return c.Target }, kind, name, h.home); change != nil {
			forced.Target, forced.Update = change.Target, cmp.Or(forced.Update, change.Update)
			*change = forced
		}
	}
	h.forced = nil
	return changes
}

func (h *Harness) home() string {
	return h.Parent.Ref().home()
}

func (h *Harness) existing(kind Kind, name string) Object {
	h.t.Helper()
	object := h.Object(kind, name)
	if object == nil {
		h.t.Fatalf("there is no %s named %s", kind, name)
	}
	return object
}

func (h *Harness) apiObject(kind Kind, name string, body any) Object {
	if !slices.Contains(h.kinds, kind) {
		h.kinds = append(h.kinds, kind)
	}
	return plain(Child{Kind: kind, Name: name, Body: body}.object())
}

func (h *Harness) flush() error {
	for ; len(h.inserted) > 0; h.inserted = h.inserted[1:] {
		result, err := h.callNow(&session{harness: h}, Object{"call": "insert", "object": h.inserted[0]})
		if err != nil {
			return err
		}
		h.store(result.Object("state"))
	}
	return nil
}

// call sends a call with the state. Its error is a [Failure].
func (h *Harness) call(s *session, call Object) (Object, error) {
	if err := h.flush(); err != nil {
		return nil, err
	}
	return h.callNow(s, call)
}

func (h *Harness) callNow(s *session, call Object) (Object, error) {
	var manifest Object
	if failure := attempt(func() (err error) {
		if s.plugin, err = h.source.load(s.config); err == nil {
			manifest, err = s.plugin.Manifest()
		}
		return err
	}); failure != nil {
		return nil, failure
	}
	clusterScoped := slices.DeleteFunc(append(s.plugin.kinds(), h.kinds...), func(k Kind) bool { return !k.ClusterScoped })
	kindJSON := func(k Kind) Object { return k.entry(Object{}) }
	call["state"] = Object{
		"manifest": manifest, "config": h.Config, "controller": h.Controller, "phase": h.Phase, "nowMs": new(h.Now.UnixMilli()),
		"clusterScoped": each(clusterScoped, kindJSON), "complete": each(h.complete, kindJSON),
		"parent": h.Parent, "objects": h.objects, "memory": h.memory,
	}.sparse()
	return s.run(call)
}

// store takes the server's state. An object that only has a new version stays the map that the test may hold.
func (h *Harness) store(state Object) {
	if state == nil {
		return
	}
	objects := state.Objects("objects")
	for at, object := range objects {
		if held := withRef(h.objects, object.Ref()); held != nil && contentOf(held) == contentOf(object) {
			held["metadata"], objects[at] = object["metadata"], held
		}
	}
	h.Parent, h.objects, h.memory = state.Object("parent"), objects, state["memory"]
}

func withRef(objects []Object, target Ref) Object {
	if at := slices.IndexFunc(objects, func(o Object) bool { return o.Ref() == target }); at >= 0 {
		return objects[at]
	}
	return nil
}

func contentOf(object Object) string {
	object = maps.Clone(object)
	object.Set(nil, "metadata", "resourceVersion")
	object.Set(nil, "metadata", "generation")
	return encode(object)
}

// kinds lists those that the manifest names, which does not say whether they have namespaces.
func (p Plugin) kinds() []Kind {
	kinds := slices.Concat(each(p.Reads, func(r Reads) Kind { return r.Kind }), each(p.Changes, func(c Changes) Kind { return c.Kind }))
	for _, declared := range each(p.Controllers, AnyController.declared) {
		kinds = slices.Concat(kinds, []Kind{declared.parent}, each(declared.owns, func(o Owns) Kind { return o.Kind }))
	}
	return kinds
}
