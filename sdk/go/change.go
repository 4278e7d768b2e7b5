// How one child stands against what Desire asked for.

package homeostat

import (
	"cmp"
	"strconv"
)

// A Change tells how one child stands.
type Change struct {
	Target Ref
	State  State
	// Outdated is true where Desire asks for something else than was last applied, as against an outside edit.
	Outdated bool
	// Update is the child's option.
	Update Update
	// AwaitsStatus is true for a custom resource that has no status yet. It is not ready.
	AwaitsStatus bool

	Drift     []Drift    // for Drifted
	Owner     string     // for Foreign: whose it is
	Err       error      // for Blocked: a [HostError]
	Extension *Extension // for Extended

	pass    *Pass
	body    string // empty for a child that Desire no longer names
	desired Object
	live    Object
}

// A State says how a child stands against what Desire asked for.
type State string

const (
	// InSync means that it is as asked.
	InSync State = "in-sync"
	// Missing means that it does not exist.
	Missing State = "missing"
	// Drifted means that some fields differ.
	Drifted State = "drifted"
	// Surplus means that it is this parent's child, and Desire no longer names it.
	Surplus State = "surplus"
	// Terminating means that it is being deleted, and cannot be written until it is gone.
	Terminating State = "terminating"
	// Foreign means that its name is taken by an object that is not this parent's child.
	Foreign State = "foreign"
	// Blocked means that the host cannot tell, for instance because the kind is not served yet.
	Blocked State = "blocked"
	// Extended stands for a state that is newer than this SDK.
	Extended State = "extension"
)

// A Drift is one field that differs.
type Drift struct {
	Path    string // such as .spec.containers[name="web"].image
	Desired any    // nil where Desire dropped a field that it set before
	Actual  any    // nil where the field is absent
	Manager string // the field manager that wrote the actual value
}

// Desired returns what Desire asked for, or nil for a child that it no longer names.
func (c *Change) Desired() Object {
	if c.desired == nil {
		c.desired = parse(c.body)
	}
	return c.desired
}

// Live returns the child as it is now, with its status. It is nil unless it exists and is this parent's.
func (c *Change) Live() (Object, error) {
	if c.live == nil && c.State != Missing && c.State != Foreign && c.State != Blocked {
		text, err := c.pass.host.get(c.Target)
		if err != nil {
			return nil, err
		}
		c.live = parse(text)
	}
	return c.live, nil
}

// Readiness tells whether the child is what Desire asked for, and at work.
// An outside edit that is held does not count against it.
func (c *Change) Readiness() Readiness {
	switch c.State {
	case Drifted:
		if c.Update != UpdateHold || c.Outdated {
			return waiting("it is not updated yet")
		}
	case Missing:
		return waiting("it does not exist yet")
	case Surplus, Terminating:
		return waiting("it is being deleted")
	case Foreign:
		return failed("its name is taken: " + c.Owner)
	case Blocked:
		return waiting(c.Err.Error())
	case Extended:
		return waiting(c.Extension.Name)
	}
	return c.health()
}

// health is the readiness of the object as it is, whatever was asked of it.
func (c *Change) health() Readiness {
	if c.AwaitsStatus {
		return waiting(`it has no status yet (if its kind never gets one, annotate it with homeostat.dev/no-status: "true")`)
	}
	if c.Target.APIVersion == "v1" && (c.Target.Kind == "ConfigMap" || c.Target.Kind == "Secret") {
		return ready
	}
	switch live, err := c.Live(); {
	case err != nil:
		return waiting(err.Error())
	case live == nil:
		return waiting("it does not exist yet")
	default:
		return ReadinessOf(live)
	}
}

// Step returns what [Diff.Converge] does about this child, if it does anything.
func (c *Change) Step() (Step, bool) {
	switch {
	case c.State == Missing, c.State == Drifted && c.Update != UpdateHold:
		return Step{Action: Apply(c.Target)}, true
	case c.State == Surplus:
		return Step{Action: Delete(c.Target)}, true
	}
	return Step{}, false
}

// withOptions takes the options that the host gives a change.
func (c *Change) withOptions(options Object) *Change {
	c.Update, c.AwaitsStatus = cmp.Or(Update(options.Text("update")), UpdateApply), options.Bool("awaitsStatus")
	return c
}

func (c *Change) isDesired() bool {
	return c.body != ""
}

func (c *Change) wave() (int, error) {
	written := c.Desired().Get("metadata", "annotations", waveAnnotation)
	if written == nil {
		return 0, nil
	}
	text, _ := written.(string)
	wave, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		const advice = `write a whole number in quotes, such as "1"`
		return 0, Invalid("%s: the annotation %s is %s; %s", c.Target, waveAnnotation, encode(written), advice)
	}
	return int(wave), nil
}
