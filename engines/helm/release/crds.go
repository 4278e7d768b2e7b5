// The CRDs under crds/. As in Helm, one is created if it is absent, and is then nobody's to change or delete.

package release

import (
	"fmt"
	"slices"

	"homeostat"
	"homeostat-engines/helm/chart"
	"homeostat-engines/helm/render"
)

func crdsOf(c *chart.Chart) (crds []render.Object, err error) {
	for origin, text := range c.CRDFiles() {
		objects, err := render.Parse(origin, text)
		if err != nil {
			return nil, err
		}
		for _, object := range objects {
			if !object.Ref().Is(crdKind) {
				return nil, fmt.Errorf("%s: crds/ may hold only %s, and this is a %s. Move it to templates/", origin, crdKind, object.Kind())
			}
			// A subchart with two aliases has its CRDs twice.
			if !slices.ContainsFunc(crds, func(other render.Object) bool { return other.Ref() == object.Ref() }) {
				crds = append(crds, object)
			}
		}
	}
	return crds, nil
}

func (r *release) hasCRDs() bool {
	for range r.resolved.CRDFiles() {
		return true
	}
	return false
}

// crdMark tells these CRDs from those under templates/, for the moment that they are children.
const crdMark = "homeostat.dev/helm-crds"

// absentCRDs is asked only while a revision is under way, since CRDs are slow to parse.
func (r *release) absentCRDs() (children []homeostat.Child, err error) {
	if !r.permits(crdKind.Kind) {
		return nil, nil
	}
	crds, err := crdsOf(r.resolved)
	if err != nil {
		return nil, err
	}
	for _, crd := range crds {
		found, err := homeostat.Get[struct{}](r.pass, crdKind.Ref("", crd.Ref().Name))
		if err != nil {
			return nil, err
		}
		if found == nil {
			crd.Set("true", "metadata", "annotations", crdMark)
			children = append(children, homeostat.Child{Body: crd.Object, Options: homeostat.ChildOptions{Keep: new(true)}})
		}
	}
	return children, nil
}

// crdSteps creates the absent ones, and releases those that it has created.
func crdSteps(changes []*homeostat.Change) (steps []homeostat.Step, err error) {
	for _, change := range changes {
		if !change.Target.Is(crdKind) {
			continue
		}
		switch change.State {
		case homeostat.Missing:
			if change.Desired().Get("metadata", "annotations", crdMark) != nil {
				steps = append(steps, homeostat.Step{Action: homeostat.Apply(change.Target)})
			}
		case homeostat.Surplus:
			live, err := change.Live()
			if err != nil {
				return nil, err
			}
			if live.Get("metadata", "annotations", crdMark) != nil {
				steps = append(steps, homeostat.Step{Action: homeostat.Release(change.Target)})
			}
		}
	}
	return steps, nil
}
