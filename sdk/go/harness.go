//go:build !wasip1

// Runs a plugin's passes natively, with no Wasm and no cluster.

package homeostat

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"
)

// A Harness runs one plugin for one parent under go test. It is not part of a component.
//
// It keeps objects in memory, diffs them field by field, takes a plan's steps, fills in the defaults of the
// plugin's CRDs, and refuses what the manifest does not ask for. It is no API server: it validates nothing
// and knows no grants, and patches and Events are only in the plan that it returns. The status is the plugin's
// alone: the host's own conditions, and the Ready that it turns False after a failure, are not written.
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
	// Answer answers probes and calls.
	Answer func(Request) (Reply, error)
	// Log holds what passes have written with [Pass.Logf].
	Log []LogLine

	t        TestingT
	source   AnyPlugin
	store    store
	forced   map[Ref]Change
	outcomes []Outcome
	random   *rand.ChaCha8
	// recording is nil unless the harness started from one.
	recording *recording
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
	return &Harness{
		Parent: plain(parent),
		Config: Object{},
		Phase:  Active,
		Now:    time.Unix(1_700_000_000, 0).UTC(),
		t:      t,
		source: plugin,
		store:  store{},
		forced: map[Ref]Change{},
		random: rand.NewChaCha8([32]byte{}),
	}
}

// Pass runs one pass, takes its steps and writes its status. Its error is a [Failure].
func (h *Harness) Pass() (Plan, error) {
	var plan Plan
	var status any
	h.noteObjects()
	failure := attempt(func() error {
		world, err := newWorld(h)
		if err != nil {
			return err
		}
		plan, err = world.decide()
		if err = cmp.Or(h.recording.takeMissed(), err); err != nil {
			return err
		}
		if whole := plan.wholeStatus(); whole != nil {
			status = plain(whole)
		}
		h.outcomes = world.run(plan)
		return nil
	})
	if missed := h.recording.takeMissed(); missed != nil {
		// The plugin panicked for want of it.
		failure = attempt(func() error { return missed })
	}
	if failure != nil {
		status = failure.Status
	}
	if status != nil {
		h.Parent["status"] = status
	}
	if failure != nil {
		return Plan{}, failure
	}
	return plan, nil
}

// Settle runs passes until one has no step but Events and leaves the status as it was, and returns that one's plan.
// It ends the test if a pass fails, or after 100.
func (h *Harness) Settle() Plan {
	h.t.Helper()
	isWork := func(step Step) bool { _, isEvent := step.Action.(Emit); return !isEvent }
	for passes := 1; ; passes++ {
		before := encode(h.Parent["status"])
		plan, err := h.Pass()
		switch status := encode(h.Parent["status"]); {
		case err != nil:
			h.t.Fatalf("the pass failed: %v", err)
		case slices.ContainsFunc(plan.Steps, isWork):
			if passes < 100 {
				continue
			}
			h.t.Fatalf("the plugin still takes steps after 100 passes: %#v", plan.Steps)
		case status != before:
			if passes < 100 {
				continue
			}
			h.t.Fatalf("the status still changes after 100 passes: from %s to %s", before, status)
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
	return each(h.store.sorted(), func(e *stored) Object { return e.object })
}

// Object returns the object of this kind and name, beside the parent or else in any namespace, or nil.
// Changing it is an edit by someone else.
func (h *Harness) Object(kind Kind, name string) Object {
	return named(h.Objects(), Object.Ref, kind, name, h.home)
}

// Insert adds or replaces an object that is nobody's child. The body is as that of a [Child].
func (h *Harness) Insert(kind Kind, name string, body any) {
	namespace, name := splitName(name)
	object := asStored(plain(Child{Kind: kind, Name: name, Body: body}.object()))
	if namespace != "" {
		object.Set(namespace, "metadata", "namespace")
	}
	h.place(object, kind)
	h.store[object.Ref()] = &stored{object: object}
}

// Remove removes an object, as someone else would.
func (h *Harness) Remove(kind Kind, name string) {
	h.t.Helper()
	h.noteObjects()
	delete(h.store, h.existing(kind, name).Ref())
}

// MakeReady gives an object the status that its own controller would write once all is well.
func (h *Harness) MakeReady(kind Kind, name string) {
	h.t.Helper()
	if object := h.existing(kind, name); object != nil {
		object["status"] = plain(healthyStatus(object))
	}
}

// ForceState shows a child like this in the next pass, however it stands.
func (h *Harness) ForceState(kind Kind, name string, change Change) {
	namespace, name := splitName(name)
	change.Target = kind.Ref(cmp.Or(namespace, h.home()), name)
	if change.State == Blocked && change.Err == nil {
		change.Err = &HostError{Reason: "NotSynced", Message: "the test has blocked it"}
	}
	h.forced[change.Target] = change
}

func (h *Harness) existing(kind Kind, name string) Object {
	h.t.Helper()
	object := h.Object(kind, name)
	if object == nil {
		h.t.Fatalf("there is no %s named %s", kind, name)
	}
	return object
}

func (h *Harness) answer(request Request) (Reply, error) {
	if h.Answer == nil {
		return Reply{}, &HostError{Reason: "Unavailable", Message: "the test has set no Answer"}
	}
	return h.Answer(request)
}

func (h *Harness) home() string {
	return cmp.Or(h.Parent.Ref().home(), "default")
}

// place puts an object in the namespace that it would land in.
func (h *Harness) place(object Object, kind Kind) {
	if kind.ClusterScoped {
		delete(object.Object("metadata"), "namespace")
	} else if object.Ref().Namespace == "" {
		object.Set(h.home(), "metadata", "namespace")
	}
}
