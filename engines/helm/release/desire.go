// The first half of a pass: renders the release, and moves its state on.

package release

import (
	"encoding/json"
	"errors"
	"slices"
	"time"

	"homeostat"
	"homeostat-engines/helm/chart"
	"homeostat-engines/helm/infer"
	"homeostat-engines/helm/render"
	"homeostat-engines/helm/stable"
)

type parent struct {
	metadata `json:"metadata"`
	// Spec is decoded apart, to have the numbers that Helm has.
	Spec json.RawMessage `json:"spec"`

	// release goes from desire to reconcile. It is nil for a parent that may go at once.
	release *release
}

type metadata struct {
	homeostat.Metadata
	Finalizers []string `json:"finalizers"`
}

// A release is one parent during one pass.
type release struct {
	*engine
	pass   *homeostat.Pass
	parent *parent

	resolved *chart.Chart
	values   chart.Values
	renderer *render.Renderer
	objects  []render.Object
	hooks    []hook
	// crds are those under crds/ that are absent.
	crds []homeostat.Child
	// isComplete is false while the objects hold stand-ins for keys that are yet to be made.
	isComplete bool

	state state
	// stored is the state's Secret, or nil.
	stored     homeostat.Object
	keepsState bool
	// storedStale is the state's Stale from before this pass.
	storedStale []string

	children map[homeostat.Kind][]child
	readable []infer.Access
}

func (e *engine) desire(pass *homeostat.Pass, parent *parent) ([]homeostat.Child, error) {
	r := &release{engine: e, pass: pass, parent: parent, children: map[homeostat.Kind][]child{}}
	if err := r.loadState(); err != nil {
		return nil, err
	}
	r.storedStale = r.state.Stale
	if pass.Phase() != homeostat.Active && !r.runsDeleteHooks() {
		return nil, nil
	}
	parent.release = r
	if err := r.bringUpToDate(); err != nil {
		// All but the host's errors are in the chart or the values, which no retry mends.
		_, isHostError := errors.AsType[*homeostat.HostError](err)
		if _, isFailure := errors.AsType[*homeostat.Failure](err); !isHostError && !isFailure {
			err = homeostat.Invalid("%w", err)
		}
		return nil, err
	}
	return r.desired()
}

// runsDeleteHooks is false if nothing was installed, or if the garbage collector is already at work on the children.
func (r *release) runsDeleteHooks() bool {
	isCollected := slices.Contains(r.parent.Finalizers, "orphan") || slices.Contains(r.parent.Finalizers, "foregroundDeletion")
	return r.stored.Get("metadata", "ownerReferences") != nil && r.state.Pre != install && !isCollected
}

func (r *release) bringUpToDate() (err error) {
	given := chart.Values{}
	if r.parent.Spec != nil {
		if err := json.Unmarshal(r.parent.Spec, &given); err != nil {
			return err
		}
	}
	if r.resolved, r.values, err = r.chart.Resolve(given); err != nil {
		return err
	}
	inputs := render.Digest(r.project.Files, given)
	if inputs != r.state.Inputs {
		if err := r.resolved.Validate(r.values); err != nil {
			return err
		}
	}
	var old *helmRelease
	if r.state.Adoption != adopted {
		if old, err = r.helmRelease(); err != nil {
			return err
		}
	}
	switch {
	case r.pass.Phase() != homeostat.Active:
		err = r.uninstall()
	case old != nil:
		err = r.adopt(old, inputs)
	case r.state.Adoption == adopting:
		err = cannotAdopt("the adoption has not finished, and Helm's release can no longer be read. Turn config.adopt on again")
	case r.stored == nil:
		err = r.start(inputs)
	default:
		err = r.proceed(inputs)
	}
	r.keepsState = r.keepsState || r.stored != nil
	if err == nil && r.state.Pre != "" && !r.state.Deleting {
		r.crds, err = r.absentCRDs()
	}
	if err == nil && r.isComplete && len(r.crds) == 0 {
		r.advance()
	}
	return err
}

func (r *release) newState(inputs string) state {
	now := r.parent.CreationTimestamp
	if now.IsZero() {
		now = r.pass.Now()
	}
	return state{V: stateVersion, Revision: 1, Inputs: inputs, Now: now.UTC().Truncate(time.Second)}
}

// start is for a parent with no state: it is new, its chart has needed none, or the state is lost.
func (r *release) start(inputs string) error {
	r.state = r.newState(inputs)
	r.state.Pre, r.state.Post, r.state.Recovering = install, install, true
	if err := r.render(r.fromChildren()); err != nil {
		return err
	}
	r.keepsState = len(r.hooks) > 0 || len(r.state.Random.Draws) > 0 || r.renderer.UsedClock || r.hasCRDs() ||
		r.resolved.Mentions("Release.Revision", "Release.IsInstall", "Release.IsUpgrade")
	if !r.keepsState {
		return nil
	}
	if isInstalled, err := r.isInstalled(); err != nil {
		return err
	} else if isInstalled {
		r.state.Revision, r.state.Pre, r.state.Post = 2, upgrade, upgrade
		// The next pass renders the upgrade.
		r.state.Recovering, r.isComplete = true, false
	}
	r.noteStale()
	return nil
}

// isInstalled ignores kept objects, since they may be from an earlier parent of this name.
func (r *release) isInstalled() (bool, error) {
	for _, object := range r.objects {
		if live, err := r.child(object.Ref()); err != nil || live.Get("metadata", "ownerReferences") != nil {
			return err == nil, err
		}
	}
	return false, nil
}

// fromChildren lets random values that are in the cluster outlive the state.
func (r *release) fromChildren() *stable.Earlier {
	return &stable.Earlier{Objects: func(rendered []render.Object) (found []render.Object, err error) {
		for _, object := range rendered {
			live, err := r.child(object.Ref())
			if err != nil && !hasReason(err, "Denied") {
				return nil, err
			}
			if live != nil {
				found = append(found, render.Object{Object: live})
			}
		}
		return found, nil
	}}
}

func (r *release) proceed(inputs string) error {
	isRevised := inputs != r.state.Inputs
	if isRevised {
		r.state.revise(inputs)
	}
	var earlier *stable.Earlier
	if r.state.Recovering {
		earlier = r.fromChildren()
	}
	if err := r.render(earlier); err != nil {
		return err
	}
	if isRevised {
		r.noteStale()
	}
	return nil
}

func (r *release) adopt(old *helmRelease, inputs string) error {
	if err := r.checkSame(old); err != nil {
		return err
	}
	random := r.state.Random
	r.state, r.keepsState = r.newState(inputs), true
	r.state.Revision, r.state.Random, r.state.Adoption = old.Version, random, adopting
	before, err := r.objectsOf(old)
	if err != nil {
		return err
	}
	earlier := &stable.Earlier{SameInputs: true, Objects: func([]render.Object) ([]render.Object, error) { return before, nil }}
	if err := r.render(earlier); err != nil || !r.isComplete {
		return err
	}
	r.state.Adoption = adopted
	return r.checkNoRestart(before)
}

func (r *release) uninstall() error {
	if err := r.render(nil); err != nil {
		return err
	}
	if !r.state.Deleting {
		r.state.Deleting, r.state.Pre, r.state.Post = true, uninstall, uninstall
		r.noteStale()
	}
	return nil
}

func (r *release) render(earlier *stable.Earlier) error {
	versions, err := r.apiVersions()
	if err != nil {
		return err
	}
	r.renderer, err = render.New(r.resolved, r.values, render.Environment{
		Name: r.parent.Name, Namespace: r.parent.Namespace, Revision: r.state.Revision, Now: r.state.Now,
		KubeVersion: r.config.KubeVersion, APIVersions: versions, Lookup: r.lookup,
	})
	if err != nil {
		return err
	}
	objects, isComplete, err := r.state.Random.Render(r.renderer, r.pass.Now(), earlier)
	if err != nil {
		return err
	}
	r.isComplete, r.state.Recovering = isComplete, r.state.Recovering && !isComplete
	objects = slices.DeleteFunc(objects, neverRuns)
	if err := r.checkKinds(objects); err != nil {
		return err
	}
	return r.split(objects)
}

func (r *release) desired() (children []homeostat.Child, err error) {
	if r.keepsState {
		state, err := r.stateChild()
		if err != nil {
			return nil, err
		}
		children = append(children, state)
	}
	for _, object := range r.objects {
		children = append(children, homeostat.Child{Body: object.Object, Options: homeostat.ChildOptions{Keep: r.keep(object)}})
	}
	unrendered, err := r.unrenderedHooks()
	if err != nil {
		return nil, err
	}
	children = slices.Concat(children, r.hookChildren(), unrendered)
	if r.stored == nil {
		// With this option the host looks each name up, so that one which is taken shows before anything is written.
		for at := range children {
			children[at].Options.Adopt = new(true)
		}
	}
	return append(children, r.crds...), nil
}

const resourcePolicy = "helm.sh/resource-policy"

// keep also goes by the child in the cluster, since people annotate that before they take it out of a chart.
func (r *release) keep(object render.Object) *bool {
	live := r.named(r.children[object.Kind()], object.Ref())
	if slices.Contains(object.Annotation(resourcePolicy), "keep") || live.Metadata.Annotations[resourcePolicy] == "keep" {
		return new(true)
	}
	return nil
}
