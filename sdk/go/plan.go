// What Reconcile returns.

package homeostat

import (
	"slices"
	"time"
)

// A Plan holds steps to take, and the parent's status. Most start from [Diff.Converge].
// The host checks all of it against the grant before any step runs.
type Plan struct {
	Steps []Step
	// Status is all of the status that this controller writes: a field that it leaves out is removed.
	// With no Status and no Conditions, the status stays as it is.
	Status any
	// Each of the Conditions goes into the status, in place of any earlier one of its type.
	Conditions []Condition
	// AgainIn, if not 0, runs another pass after this long even if nothing changes.
	// A negative one means at once. For a deadline use AgainAt: one that is exactly now would give 0 here.
	AgainIn time.Duration
	// AgainAt, if not zero, runs another pass at this time, or at once if it has come. With AgainIn, the earlier
	// counts. The plan that a [Harness] returns has that delay in AgainIn.
	AgainAt time.Time
	// Finished lets a parent that is deleting or deselected go, once every step has succeeded.
	Finished bool
	// Metrics are this parent's values for the plugin's own metrics.
	Metrics []MetricValue
	// Acknowledge has the labels of the results that the plan puts to use. The SDK adds those that the pass has
	// read with [Result], as the plan that a [Harness] returns shows.
	Acknowledge []string
}

// Add appends a step, and returns its place for a later step's After.
func (p *Plan) Add(step Step) int {
	p.Steps = append(p.Steps, step)
	return len(p.Steps) - 1
}

func (p *Plan) options() Object {
	options := Object{}
	if len(p.Acknowledge) > 0 {
		options["acknowledge"] = p.Acknowledge
	}
	if len(p.Metrics) > 0 {
		options["metrics"] = p.Metrics
	}
	return options.orNil()
}

// wholeStatus is the status with the conditions in it, or nil.
func (p *Plan) wholeStatus() Object {
	if p.Status == nil && len(p.Conditions) == 0 {
		return nil
	}
	status := objectOf(p.Status)
	if len(p.Conditions) == 0 {
		return status
	}
	var conditions []Object
	if own := status["conditions"]; own != nil {
		conditions = plain(Object{"own": own}).Objects("own")
	}
	for _, c := range p.Conditions {
		conditions = slices.DeleteFunc(conditions, func(old Object) bool { return old.Text("type") == c.Type })
		entry := Object{"type": c.Type, "status": string(c.Status), "reason": c.Reason, "message": c.Message}
		conditions = append(conditions, entry)
	}
	status["conditions"] = conditions
	return status
}

// delayMillis rounds up, so that a pass which waits for a moment does not run just before it.
func delayMillis(delay time.Duration) uint64 {
	return (uint64(max(delay, 1)) + uint64(time.Millisecond) - 1) / uint64(time.Millisecond)
}

// A Step is one thing for the host to do. Steps run at once unless they wait for each other,
// and a write never lands on a namesake of the object that the pass saw.
type Step struct {
	Action Action
	// After lists the places of earlier steps that must succeed first.
	After []int
	// Label shows what became of the step to the next pass, in [Pass.LastOutcomes].
	// That of an [Act] defaults to the action's name.
	Label string
	// Repeat runs an [Act] for as long as plans ask for it. Without it, one input runs once.
	Repeat bool
	// IfUnchanged fails the step if its target has changed at all since this pass saw it.
	IfUnchanged bool
	// IfInTheWay runs the deletion of a surplus child only if the child has something that another step needs.
	IfInTheWay bool
	// Propagation says what a deletion does to the objects that its target owns.
	Propagation Propagation
	// GracePeriodSeconds is how long a Pod that is deleted or evicted has to stop.
	GracePeriodSeconds *int
}

func (s Step) options() Object {
	return Object{
		"label":              s.Label,
		"ifUnchanged":        s.IfUnchanged,
		"ifInTheWay":         s.IfInTheWay,
		"repeat":             s.Repeat,
		"propagation":        s.Propagation,
		"gracePeriodSeconds": s.GracePeriodSeconds,
	}.sparse()
}

// An Action is one of [Apply], [Adopt], [Release], [Delete], [Evict], [Patch], [Call], [Act], [Emit] and [Extension].
type Action interface {
	isAction()
}

type (
	// Apply makes a child what Desire said.
	Apply Ref
	// Adopt takes a foreign object that has no controller as a child, and applies it.
	Adopt Ref
	// Release stops owning a child, and leaves it in place.
	Release Ref
	// Delete deletes a child, or an object of a kind in [Changes].
	Delete Ref
	// Evict removes a Pod through the eviction API, honouring its disruption budget.
	Evict Ref
	// Call changes something outside the Kubernetes API. It may be sent twice, and a new pass follows.
	Call Request
)

// Patch changes part of an object, the parent included, without owning it.
type Patch struct {
	Target      Ref
	Subresource string // such as scale or status
	Format      PatchFormat
	Body        any
}

// Act runs one of the plugin's Actions. [ActionFunc.With] makes one.
type Act struct {
	Name  string
	Input any
}

func (a Act) extension() Extension {
	return Extension{"act", Object{"name": a.Name, "input": a.Input}}
}

// Emit records an Event on the parent.
type Emit struct {
	Warning bool
	Reason  string
	Message string
}

func (Apply) isAction()     {}
func (Adopt) isAction()     {}
func (Release) isAction()   {}
func (Delete) isAction()    {}
func (Evict) isAction()     {}
func (Patch) isAction()     {}
func (Call) isAction()      {}
func (Act) isAction()       {}
func (Emit) isAction()      {}
func (Extension) isAction() {}

// PatchFormat says how the API server reads a patch.
type PatchFormat uint8

// The values of [PatchFormat].
const (
	ApplyPatch     PatchFormat = iota // server-side apply
	MergePatch                        // RFC 7386
	StrategicPatch                    // for built-in kinds only
	JSONPatch                         // RFC 6902
)

// Propagation says what deleting an object does to those that it owns.
type Propagation string

// The values of [Propagation].
const (
	Background Propagation = "Background" // they go after it, which is the default
	Foreground Propagation = "Foreground" // they go before it
	Orphan     Propagation = "Orphan"     // they stay
)
