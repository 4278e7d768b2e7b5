// A controller, and the two halves of its pass.

package homeostat

import "cmp"

// A Controller is the logic for parents of one kind, which it sees as a P: a [Custom], an [Object], one of
// the types of k8s.io/api, or any other that their JSON fits.
type Controller[P any] struct {
	// Children and finalizers are keyed by Name, so a new name is a new controller.
	Name   string
	Parent Kind
	// Selector, in kubectl -l syntax, says which objects of that kind are parents. Empty means all.
	Selector string
	Owns     []Owns
	// Finalize runs passes while a parent is deleting or deselected, and holds it until a plan is finished.
	Finalize bool
	// WritesStatus says whether the host writes the parent's status. By default it does for the plugin's CRDs.
	WritesStatus *bool
	// IgnoreStatus gives passes the parent without its status, which saves the pass that follows each write of that.
	IgnoreStatus bool

	// Desire lists the children that a parent should have. It runs in every phase. Nil desires none.
	Desire func(pass *Pass, parent *P) ([]Child, error)
	// Reconcile decides what to do about the diff. Nil returns [Diff.Converge].
	// It gets the pointer that Desire got, so an unexported field of P carries a value from one to the other.
	Reconcile func(pass *Pass, parent *P, diff Diff) (Plan, error)
}

// AnyController is a [Controller], whatever the type of its parents.
type AnyController interface {
	declared() declaration
	entry() Object
	desire(pass *Pass) ([]Child, func(Diff) (Plan, error), error)
}

type declaration struct {
	name   string
	parent Kind
	owns   []Owns
}

func (c Controller[P]) declared() declaration {
	return declaration{c.Name, c.Parent, c.Owns}
}

func (c Controller[P]) entry() Object {
	return Object{
		"name":     c.Name,
		"parent":   c.Parent.entry(Object{"selector": c.Selector, "status": c.WritesStatus, "ignoreStatus": c.IgnoreStatus}),
		"owns":     each(c.Owns, Owns.entry),
		"finalize": c.Finalize,
	}.sparse()
}

func (c Controller[P]) desire(pass *Pass) (children []Child, reconcile func(Diff) (Plan, error), err error) {
	parent := new(P)
	if err := decodeObject(pass.parentJSON, parent); err != nil {
		return nil, nil, &Failure{Reason: "Undecodable", Message: err.Error(), Retry: OnChange}
	}
	if c.Desire != nil {
		children, err = c.Desire(pass, parent)
	}
	return children, func(diff Diff) (Plan, error) {
		if c.Reconcile == nil {
			return diff.Converge(), nil
		}
		return c.Reconcile(pass, parent, diff)
	}, err
}

// desired is a pass between its two halves.
type desired struct {
	pass     *Pass
	children []encodedChild
	finish   func(Diff) (Plan, error)
}

type encodedChild struct {
	body    string
	options Object
}

func desire(source AnyPlugin, controller string, pass *Pass) (*desired, error) {
	plugin, err := source.load(pass.host.config)
	if err != nil {
		return nil, err
	}
	for _, candidate := range plugin.Controllers {
		if candidate.declared().name != controller {
			continue
		}
		children, finish, err := candidate.desire(pass)
		if err != nil {
			return nil, err
		}
		encodeChild := func(c Child) encodedChild { return encodedChild{encode(c.object()), c.Options.object()} }
		return &desired{pass, each(children, encodeChild), finish}, nil
	}
	return nil, &Failure{Reason: "NoController", Message: "the plugin has no controller named " + controller}
}

// reconcile takes the desired children's changes in their order, then those of the surplus ones.
func (d *desired) reconcile(changes []*Change) (Plan, error) {
	for i, change := range changes {
		change.pass = d.pass
		if i < len(d.children) {
			change.body = d.children[i].body
		}
	}
	plan, err := d.finish(Diff{changes, d.pass})
	if !plan.AgainAt.IsZero() {
		wait := max(plan.AgainAt.Sub(d.pass.Now()), 1)
		plan.AgainIn = min(cmp.Or(plan.AgainIn, wait), wait)
	}
	plan.Acknowledge = acknowledgements(d.pass, plan)
	return plan, err
}
