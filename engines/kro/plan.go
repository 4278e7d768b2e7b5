// Turns the diff into steps, in the order of the graph.

package main

import (
	"slices"

	"homeostat"
	"homeostat-engines/kro/graph"
)

func (e *evaluation) reconcile(diff homeostat.Diff) (homeostat.Plan, error) {
	desired, others := diff.Changes[:len(e.children.desired)], diff.Changes[len(e.children.desired):]
	isChanging := map[*graph.Resource]bool{}
	for at, change := range desired {
		r := e.children.desired[at].resource
		if change.State != homeostat.InSync {
			isChanging[r] = true
			if e.progress[r].stage == ready {
				e.progress[r] = progress{unready, change.Target.String() + ": " + whyNotInSync(change)}
			}
		}
	}
	// What was rendered from an object that is about to change may be wrong. The pass after that write will know.
	mustWait := map[*graph.Resource]bool{}
	for _, r := range e.graph.Resources {
		isUnsettled := func(need *graph.Resource) bool { return isChanging[need] || mustWait[need] }
		mustWait[r] = e.progress[r].stage == waiting || slices.ContainsFunc(r.Needs, isUnsettled)
	}

	plan := e.report()
	if e.isSuspended() {
		return plan, nil
	}
	appliedKinds := map[string]bool{}
	for at, change := range desired {
		child := e.children.desired[at]
		// A repair writes what was applied before, so it need not wait.
		isRepair := change.State == homeostat.Drifted && !change.Outdated
		if step, isDue := change.Step(); isDue && !child.isNameOnly && (isRepair || !mustWait[child.resource]) {
			plan.Add(step)
			appliedKinds[change.Target.Kind] = true
		}
	}

	surplus, err := withResources(e.graph, others, homeostat.Surplus)
	if err != nil {
		return plan, err
	}
	anyWaits := slices.ContainsFunc(e.graph.Resources, func(r *graph.Resource) bool { return mustWait[r] })
	// A child whose id is no longer in the graph has no resource, and may be one that a waiting resource stands for.
	mustWait[nil] = anyWaits
	for _, child := range notNeeded(surplus) {
		if !anyWaits {
			plan.Add(homeostat.Step{Action: homeostat.Delete(child.Target)})
		} else if !mustWait[child.resource] && appliedKinds[child.Target.Kind] {
			// Its successor may need its node port, and all the others may wait for that successor.
			plan.Add(homeostat.Step{Action: homeostat.Delete(child.Target), IfInTheWay: true})
		}
	}
	return plan, nil
}

func whyNotInSync(change *homeostat.Change) string {
	if change.State == homeostat.Drifted {
		return "it is not updated yet"
	}
	return change.Readiness().Why
}

// An oldChild is one that desire does not name. Its resource is nil if the graph no longer has that id.
type oldChild struct {
	*homeostat.Change
	live     homeostat.Object
	resource *graph.Resource
}

func withResources(g *graph.Graph, changes []*homeostat.Change, states ...homeostat.State) (children []oldChild, err error) {
	for _, change := range changes {
		if slices.Contains(states, change.State) {
			live, err := change.Live()
			if err != nil {
				return nil, err
			}
			children = append(children, oldChild{change, live, g.Resource(idOf(live))})
		}
	}
	return children, nil
}

// notNeeded leaves out each child that another of them refers to, directly or not. That one must go first.
func notNeeded(children []oldChild) []oldChild {
	isNeeded := map[*graph.Resource]bool{}
	var mark func(r *graph.Resource)
	mark = func(r *graph.Resource) {
		for _, need := range r.Needs {
			if !isNeeded[need] {
				isNeeded[need] = true
				mark(need)
			}
		}
	}
	for _, child := range children {
		if child.resource != nil {
			mark(child.resource)
		}
	}
	return slices.DeleteFunc(slices.Clone(children), func(child oldChild) bool { return isNeeded[child.resource] })
}
