// The second half of a pass: plans the stage that is due. The stages are the state, CRDs, hooks and the chart's objects.

package release

import (
	"fmt"
	"slices"

	"homeostat"
	"homeostat-engines/helm/render"
	"homeostat/kinds"
)

func reconcile(_ *homeostat.Pass, parent *parent, diff homeostat.Diff) (homeostat.Plan, error) {
	r := parent.release
	if r == nil {
		return homeostat.Plan{Finished: true}, nil
	}
	if err := r.checkOwnership(diff); err != nil {
		return homeostat.Plan{}, err
	}
	plan, err := r.plan(diff)
	plan.AgainAt = r.state.Random.NextRenewal()
	return plan, err
}

func (r *release) plan(diff homeostat.Diff) (homeostat.Plan, error) {
	// The changes are in the order of desired: the state, the ordinary objects, and then the rest.
	changes := diff.Changes
	if r.keepsState {
		// Nothing uses a value, or follows a hook, before that is stored.
		if changes[0].State != homeostat.InSync || !r.isComplete {
			return waiting("Progressing", "The release's state is being stored", stepsFor(changes[:1])...), nil
		}
		changes = changes[1:]
	}
	ordinary, rest := changes[:len(r.objects)], changes[len(r.objects):]
	if steps, err := crdSteps(rest); len(steps) > 0 || len(r.crds) > 0 || err != nil {
		return waiting("Progressing", "The chart's CRDs are being created", steps...), err
	}
	switch {
	case r.state.Pre != "":
		return r.runHook(changes), nil
	case r.state.Deleting:
		return r.remove(ordinary, changes), nil
	}
	plan := homeostat.Plan{Steps: r.converge(ordinary, rest), Conditions: []homeostat.Condition{diff.Ready()}}
	if r.state.Post != "" && !slices.ContainsFunc(ordinary, func(c *homeostat.Change) bool { return c.State != homeostat.InSync }) {
		hook := r.runHook(changes)
		plan.Steps, plan.Conditions = append(plan.Steps, hook.Steps...), hook.Conditions
	}
	return plan, nil
}

func waiting(reason, message string, steps ...homeostat.Step) homeostat.Plan {
	return homeostat.Plan{Steps: steps, Conditions: []homeostat.Condition{homeostat.NewCondition("Ready", false, reason, message)}}
}

func stepsFor(changes []*homeostat.Change) (steps []homeostat.Step) {
	for _, change := range changes {
		if step, isDue := change.Step(); isDue {
			steps = append(steps, step)
		}
	}
	return steps
}

// converge writes the ordinary objects tier by tier, prunes, and takes the hooks that Helm has left.
func (r *release) converge(ordinary, rest []*homeostat.Change) []homeostat.Step {
	var plan homeostat.Plan
	var earlier []int
	writesSettings := false
	for tier := range render.Tiers {
		after := slices.Clone(earlier)
		for _, change := range ordinary {
			if step, isDue := change.Step(); isDue && render.Tier(change.Target.Kind) == tier {
				step.After = after
				earlier = append(earlier, plan.Add(step))
				writesSettings = writesSettings || change.Target.Is(kinds.Secret) || change.Target.Is(kinds.ConfigMap)
			}
		}
		// A workload's checksum may change once lookup finds what was just written, which would restart it.
		if writesSettings && r.renderer.UsedLookup {
			return plan.Steps
		}
	}
	// A hook that is missing, or is to be recreated, waits for its turn.
	isDueHook := func(c *homeostat.Change) bool {
		return c.State == homeostat.Missing || c.Update == homeostat.UpdateRecreate
	}
	return append(plan.Steps, stepsFor(slices.DeleteFunc(slices.Clone(rest), isDueHook))...)
}

// runHook takes the next hook one step further.
func (r *release) runHook(changes []*homeostat.Change) homeostat.Plan {
	hook := r.nextHook()
	ref := r.refOf(hook.Object)
	change := changes[slices.IndexFunc(changes, func(c *homeostat.Change) bool { return isSameObject(c.Target, ref) })]
	name := fmt.Sprintf("The %s hook %s", r.state.event(), ref)
	switch {
	case hook.live == nil:
		return waiting("Progressing", name+" is being created", stepsFor([]*homeostat.Change{change})...)
	case change.Update == homeostat.UpdateRecreate:
		return waiting("Progressing", name+" is being replaced", stepsFor([]*homeostat.Change{change})...)
	case r.isStale(*hook):
		return waiting("Progressing", name+" is being replaced", deletions(change)...)
	case hook.progress().Failed:
		return waiting("HookFailed", fmt.Sprintf("%s has failed: %s. Delete it to run it again", name, hook.progress().Why))
	}
	return waiting("Progressing", name+" has not finished: "+hook.progress().Why)
}

// isSameObject compares a reference of the host's with one that has a namespace whatever its kind.
func isSameObject(target, ref homeostat.Ref) bool {
	if target.Namespace == "" {
		ref.Namespace = ""
	}
	return target == ref
}

func deletions(changes ...*homeostat.Change) (steps []homeostat.Step) {
	for _, change := range changes {
		if exists(change) {
			steps = append(steps, homeostat.Step{Action: homeostat.Delete(change.Target)})
		}
	}
	return steps
}

func exists(change *homeostat.Change) bool {
	return change.State == homeostat.InSync || change.State == homeostat.Drifted
}

// remove deletes the ordinary objects for the post-delete hooks to follow. The host deletes all that is left.
func (r *release) remove(ordinary, all []*homeostat.Change) homeostat.Plan {
	if r.state.Post == "" {
		return homeostat.Plan{Finished: true}
	}
	var doomed []*homeostat.Change
	for at, change := range ordinary {
		isAlsoHook := slices.ContainsFunc(r.hooks, func(h hook) bool { return isSameObject(change.Target, r.refOf(h.Object)) })
		if r.keep(r.objects[at]) == nil && !isAlsoHook {
			doomed = append(doomed, change)
		}
	}
	if steps := deletions(doomed...); len(steps) > 0 {
		return waiting("Progressing", "The release is being deleted", steps...)
	}
	return r.runHook(all)
}
