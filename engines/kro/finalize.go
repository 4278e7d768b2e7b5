// Deletes a parent's children, each before those that it refers to.

package main

import (
	"slices"

	"homeostat"
	"homeostat-engines/kro/graph"
)

func finalize(g *graph.Graph, parent homeostat.Object, diff homeostat.Diff) (homeostat.Plan, error) {
	remaining, err := withResources(g, diff.Changes, homeostat.Surplus, homeostat.Terminating)
	if err != nil || len(remaining) == 0 {
		return homeostat.Plan{Finished: true}, err
	}
	if isOrphaning(parent, remaining) {
		// The host keeps the children whatever the plan says, so there is no deletion to wait for.
		return homeostat.Plan{Finished: true}, nil
	}
	due := notNeeded(remaining)
	plan := homeostat.Plan{Status: lastStatus(g, parent, "DELETING", "UnderDeletion", "it waits until "+due[0].Target.String()+" has gone")}
	for _, child := range due {
		if child.State == homeostat.Surplus {
			// The cache may not show yet that the garbage collector has orphaned it.
			plan.Add(homeostat.Step{Action: homeostat.Delete(child.Target), IfUnchanged: true})
		}
	}
	return plan, nil
}

// isOrphaning tells whether the parent was deleted with --cascade=orphan.
func isOrphaning(parent homeostat.Object, children []oldChild) bool {
	finalizers, _ := parent.Get("metadata", "finalizers").([]any)
	// The garbage collector takes the owner references away, and then its finalizer.
	isDisowned := func(child oldChild) bool {
		namespace := parent.Ref().Namespace
		isParent := func(owner homeostat.Object) bool { return owner.Text("uid") == parent.Text("metadata", "uid") }
		return (namespace == "" || namespace == child.Target.Namespace) &&
			!slices.ContainsFunc(child.live.Objects("metadata", "ownerReferences"), isParent)
	}
	return slices.Contains(finalizers, any("orphan")) || slices.ContainsFunc(children, isDisowned)
}
