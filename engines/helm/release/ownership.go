// Keeps a release from taking what is not its own. Whoever writes a parent chooses its objects' names.

package release

import (
	"cmp"
	"fmt"
	"slices"

	"homeostat"
	"homeostat-engines/helm/render"
)

// checkOwnership fails if the host would take an object that is not of the Helm release that is adopted.
// It also fails a release that has no child yet and finds a name taken, so that it does not install in part.
func (r *release) checkOwnership(diff homeostat.Diff) error {
	var foreign *homeostat.Change
	hasChild := false
	for _, change := range diff.Changes {
		switch change.State {
		case homeostat.InSync:
			hasChild = true
		case homeostat.Foreign:
			foreign = cmp.Or(foreign, change)
		case homeostat.Drifted:
			own, err := r.child(change.Target)
			if err != nil {
				return err
			}
			if own != nil {
				hasChild = true
			} else if mayTake, err := r.mayTake(change); err != nil {
				return err
			} else if !mayTake {
				return r.taken(change.Target, "it is not this release's")
			}
		}
	}
	if foreign != nil && !hasChild {
		return r.taken(foreign.Target, foreign.Owner)
	}
	return nil
}

func (r *release) mayTake(change *homeostat.Change) (bool, error) {
	if !r.config.Adopt || r.state.Adoption == "" {
		return false, nil
	}
	live, err := change.Live()
	isInherited := slices.ContainsFunc(r.hooks, func(h hook) bool {
		return r.isInherited(h) && isSameObject(change.Target, r.refOf(h.Object))
	})
	return r.isMarkedByHelm(live) || isInherited && isHook(render.Object{Object: live}), err
}

func (r *release) taken(target homeostat.Ref, why string) error {
	message := fmt.Sprintf("%s exists, and %s. To adopt a Helm release, name the parent after it. In the plugin's settings, "+
		"set config.adopt and add `helm` to grant.takeOver.fieldManagers", target, why)
	return &homeostat.Failure{Reason: "Foreign", Message: message}
}
