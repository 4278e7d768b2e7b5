//go:build !wasip1

// A pass in the harness: from Desire to a checked plan, and what its steps do.

package homeostat

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

func (w *world) decide() (Plan, error) {
	h := w.harness
	halfway, err := desire(w.plugin, w.controller, &Pass{host: w, phase: h.Phase, parentJSON: encode(h.Parent)})
	if err != nil {
		return Plan{}, err
	}
	for _, child := range halfway.children {
		if err := w.accept(child); err != nil {
			return Plan{}, err
		}
	}
	changes := h.store.diff(w.controller, w.wanted)
	if h.recording != nil {
		h.recording.restore(changes, halfway.children)
	}
	for _, change := range changes {
		if forced, ok := h.forced[change.Target]; ok {
			forced.Update = cmp.Or(forced.Update, change.Update)
			*change = forced
		}
	}
	clear(h.forced)
	plan, err := halfway.reconcile(changes)
	for at, step := range plan.Steps {
		err = cmp.Or(err, w.check(at, step))
	}
	return plan, err
}

func (w *world) accept(child encodedChild) error {
	body := asStored(parse(child.body))
	if body.Ref().Name == "" {
		return &Failure{Reason: "InvalidChild", Message: fmt.Sprintf("child %d has no name", len(w.wanted))}
	}
	owns, err := w.ownsEntry(body.Ref())
	if err != nil {
		return err
	}
	if w.home == "" && !owns.Kind.ClusterScoped && body.Ref().Namespace == "" {
		return &Failure{Reason: "InvalidChild", Message: fmt.Sprintf("%s needs a namespace, since its parent has none", body.Ref())}
	}
	w.harness.place(body, owns.Kind)
	if !w.reaches(body.Ref(), Reads{owns.Kind, owns.Namespaces, owns.Names}) {
		return denied("own", described(body.Ref()))
	}
	if w.wantedAs(body.Ref()) != nil {
		return &Failure{Reason: "InvalidChild", Message: fmt.Sprintf("Desire names %s twice", body.Ref())}
	}
	options := objectOf(owns.Options.object())
	maps.Copy(options, child.options)
	w.wanted = append(w.wanted, &wanted{w.controller, body.Ref(), body, plain(options)})
	return nil
}

func (w *world) wantedAs(target Ref) *wanted {
	for _, child := range w.wanted {
		if child.target == target {
			return child
		}
	}
	return nil
}

func (w *world) check(at int, step Step) error {
	invalid := func(problem string) error {
		return &Failure{Reason: "InvalidPlan", Message: fmt.Sprintf("step %d %s", at, problem)}
	}
	isWanted := func(target Ref) error {
		if w.wantedAs(target) == nil {
			return invalid("applies " + target.String() + ", which Desire does not name")
		}
		return nil
	}
	if slices.ContainsFunc(step.After, func(earlier int) bool { return earlier < 0 || earlier >= at }) {
		return invalid("waits for one that is not before it")
	}
	switch action := step.Action.(type) {
	case Apply:
		return isWanted(Ref(action))
	case Adopt:
		return isWanted(Ref(action))
	case Delete:
		return w.may("delete", Ref(action))
	case Evict:
		return w.may("evict", Ref(action))
	case Patch:
		return w.may("patch", action.Target)
	case Call:
		if len(w.plugin.Calls) == 0 {
			return denied("send", "calls")
		}
	case Release, Emit, Extension:
	default:
		return invalid(fmt.Sprintf("has a %T for its Action", action))
	}
	return nil
}

// run returns the outcomes of the labelled steps.
func (w *world) run(plan Plan) []Outcome {
	outcomes := make([]Outcome, len(plan.Steps))
	for at, step := range plan.Steps {
		outcome := &outcomes[at]
		outcome.Label = step.Label
		if slices.ContainsFunc(step.After, func(earlier int) bool { return outcomes[earlier].Err != nil }) {
			outcome.Err = &HostError{Reason: "Skipped", Message: "a step that it waits for failed"}
		} else {
			outcome.Reply, outcome.Err = w.take(step.Action)
		}
	}
	return slices.DeleteFunc(outcomes, func(o Outcome) bool { return o.Label == "" })
}

func (w *world) take(action Action) (*Reply, error) {
	switch store := w.harness.store; action := action.(type) {
	case Apply:
		return nil, store.apply(w.wantedAs(Ref(action)), false)
	case Adopt:
		return nil, store.apply(w.wantedAs(Ref(action)), true)
	case Release:
		store.release(Ref(action))
	case Delete:
		store.delete(Ref(action))
	case Evict:
		delete(store, Ref(action))
	case Call:
		reply, err := w.harness.answer(Request(action))
		if err != nil {
			return nil, err
		}
		if !action.expects(reply.Code) {
			err = &HostError{Reason: "UnexpectedReply", Message: "the call expects another code"}
		}
		return &reply, err
	}
	return nil, nil
}

func (c Call) expects(code int) bool {
	if len(c.Expect) > 0 {
		return slices.Contains(c.Expect, code)
	}
	if _, isHTTP := c.Exchange.(HTTP); isHTTP {
		return code/100 == 2
	}
	return code == 0
}
