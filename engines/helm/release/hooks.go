// Hooks: which are due, in which order, and how far they have come.

package release

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"homeostat"
	"homeostat-engines/helm/render"
	"homeostat/kinds"
)

const (
	hookAnnotation = "helm.sh/hook"
	// replacesAnnotation makes a hook differ from the one that it replaces, whose UID it has.
	replacesAnnotation = "homeostat.dev/helm-replaces"
)

// valueKinds are those in which charts keep what they generate, to find it again with lookup.
var valueKinds = []homeostat.Kind{kinds.Secret, kinds.ConfigMap}

// A hook is a child from when it is due until it is replaced, or deleted by its policy.
type hook struct {
	render.Object
	// live is nil unless it exists.
	live homeostat.Object
	// isPermanent is true where it must not be deleted to be made again.
	isPermanent bool
}

func isHook(object render.Object) bool {
	return object.Get("metadata", "annotations", hookAnnotation) != nil
}

// neverRuns is true for a hook of tests or rollbacks.
func neverRuns(object render.Object) bool {
	return isHook(object) && !slices.ContainsFunc(object.Annotation(hookAnnotation), func(event string) bool {
		moment, name, _ := strings.Cut(event, "-")
		return (moment == "pre" || moment == "post") && slices.Contains([]operation{install, upgrade, uninstall}, operation(name))
	})
}

// split sets the release's ordinary objects, and its hooks in their order.
func (r *release) split(objects []render.Object) error {
	r.objects, r.hooks = slices.DeleteFunc(slices.Clone(objects), isHook), nil
	for _, object := range objects {
		if !isHook(object) {
			continue
		}
		live, err := r.child(object.Ref())
		if err != nil {
			return err
		}
		if taken := render.Digest(r.refOf(object)); live != nil {
			r.state.Inherited = slices.DeleteFunc(r.state.Inherited, func(name string) bool { return name == taken })
		}
		r.hooks = append(r.hooks, hook{object, live, holdsData(object) || r.isOrdinary(object)})
	}
	slices.SortStableFunc(r.hooks, func(a, b hook) int {
		return cmp.Or(a.stage()-b.stage(), cmp.Compare(a.weight(), b.weight()), strings.Compare(a.Ref().Name, b.Ref().Name))
	})
	return nil
}

var dataKinds = []string{"PersistentVolumeClaim", "PersistentVolume", "VolumeSnapshot", "Namespace", "CustomResourceDefinition"}

func holdsData(object render.Object) bool {
	return slices.Contains(dataKinds, object.Text("kind"))
}

// isOrdinary is true for a hook that the chart has a second time, not as a hook.
func (r *release) isOrdinary(object render.Object) bool {
	return slices.ContainsFunc(r.objects, func(other render.Object) bool { return r.refOf(other) == r.refOf(object) })
}

func (r *release) refOf(object render.Object) homeostat.Ref {
	ref := object.Ref()
	ref.Namespace = cmp.Or(ref.Namespace, r.parent.Namespace)
	return ref
}

// stage puts roles first, since the host makes a binding only once its role is a child.
func (h hook) stage() int {
	if kind := h.Text("kind"); kind == "Role" || kind == "ClusterRole" {
		return 0
	}
	return 1
}

func (h hook) weight() int {
	weight, _ := strconv.Atoi(h.Text("metadata", "annotations", "helm.sh/hook-weight"))
	return weight
}

func (h hook) uid() string {
	return h.live.Text("metadata", "uid")
}

func (h hook) isAt(event string) bool {
	return slices.Contains(h.Annotation(hookAnnotation), event)
}

// isTemporary is true for a hook whose policy is to be deleted once it has succeeded.
func isTemporary(object render.Object) bool {
	return slices.Contains(object.Annotation("helm.sh/hook-delete-policy"), "hook-succeeded")
}

// progress judges one that exists. Helm waits only for Jobs and Pods.
func (h hook) progress() homeostat.Readiness {
	switch ref := h.Ref(); {
	case ref.APIVersion == "batch/v1" && ref.Kind == "Job":
		return homeostat.ReadinessOf(h.live)
	case ref.APIVersion == "v1" && ref.Kind == "Pod":
		phase := h.live.Text("status", "phase")
		return homeostat.Readiness{Ready: phase == "Succeeded", Failed: phase == "Failed", Why: "its phase is " + cmp.Or(phase, "Pending")}
	}
	return homeostat.Readiness{Ready: h.live.Get("metadata", "deletionTimestamp") == nil, Why: "it is being deleted"}
}

func (r *release) hookChild(h hook) homeostat.Child {
	// What has run is never brought up to date: the next event replaces it.
	options := homeostat.ChildOptions{Update: homeostat.UpdateCreateOnly, Keep: r.keep(h.Object)}
	if !h.isPermanent {
		options.Disposable = new(true)
	} else if holdsData(h.Object) && !isTemporary(h.Object) {
		// Helm leaves hooks when it uninstalls, which is why charts make these hooks.
		options.Keep = new(true)
	}
	if r.replacesInOneStep(h) {
		options.Update = homeostat.UpdateRecreate
		h.Set(h.uid(), "metadata", "annotations", replacesAnnotation)
	}
	return homeostat.Child{Body: h.Object.Object, Options: options}
}

// replacesInOneStep is true where the new hook may have its values from the old, which a later pass could not look up.
// It waits for the stored state, so that the host does not hold a new version of the plugin for what it would recreate.
func (r *release) replacesInOneStep(h hook) bool {
	next := r.nextHook()
	return slices.ContainsFunc(valueKinds, h.Ref().Is) && r.isStale(h) && slices.Contains(r.storedStale, h.uid()) &&
		next != nil && next.uid() == h.uid()
}

// isInherited is true for one that Helm has left, and that is yet to be taken.
func (r *release) isInherited(h hook) bool {
	return slices.Contains(r.state.Inherited, render.Digest(r.refOf(h.Object)))
}

func (r *release) isStale(h hook) bool {
	return !h.isPermanent && slices.Contains(r.state.Stale, h.uid())
}

// noteStale is for the moment at which an event's hooks become due. Those that exist then are from an earlier run.
func (r *release) noteStale() {
	r.state.Stale = nil
	for _, hook := range r.hooks {
		if hook.live != nil && hook.isAt(r.state.event()) {
			r.state.Stale = append(r.state.Stale, hook.uid())
		}
	}
}

// nextHook returns the first of those that are due which has not succeeded, or nil.
func (r *release) nextHook() *hook {
	for at, hook := range r.hooks {
		if hook.isAt(r.state.event()) && (hook.live == nil || r.isStale(hook) || !hook.progress().Ready) {
			return &r.hooks[at]
		}
	}
	return nil
}

// advance ends each event whose hooks have all succeeded.
func (r *release) advance() {
	for r.state.event() != "" && r.nextHook() == nil {
		if r.state.Pre != "" {
			r.state.Pre = ""
		} else {
			r.state.Post = ""
		}
		r.noteStale()
	}
}

// hookChildren lists the hooks that are due, now or later in this revision, and those that stay from an earlier event.
func (r *release) hookChildren() (children []homeostat.Child) {
	named := map[homeostat.Ref]bool{}
	add := func(isWanted func(hook) bool) {
		for _, hook := range r.hooks {
			if ref := r.refOf(hook.Object); isWanted(hook) && !named[ref] && !r.isOrdinary(hook.Object) {
				named[ref], children = true, append(children, r.hookChild(hook))
			}
		}
	}
	add(func(h hook) bool { return h.isAt(r.state.event()) })
	add(func(h hook) bool { return h.isAt("post-" + string(r.state.Post)) })
	add(func(h hook) bool {
		return r.isInherited(h) || h.live != nil && (h.isPermanent || !isTemporary(h.Object))
	})
	return children
}

// unrenderedHooks lists the hooks with values that the chart has stopped rendering. Helm prunes no hook, and charts rely on
// that: they render one only for an install, or only while lookup does not find it.
func (r *release) unrenderedHooks() (children []homeostat.Child, err error) {
	for _, kind := range valueKinds {
		found, err := r.childrenOf(kind)
		if err != nil && !hasReason(err, "Denied") {
			return nil, err
		}
		for _, child := range found {
			if child.Metadata.Annotations[hookAnnotation] == "" {
				continue
			}
			metadata := homeostat.Object{"name": child.Metadata.Name, "namespace": child.Metadata.Namespace}
			bare := render.Object{Object: homeostat.Object{"apiVersion": kind.APIVersion, "kind": kind.Kind, "metadata": metadata}}
			live, err := r.child(bare.Ref())
			if err != nil {
				return nil, err
			}
			isRendered := r.isOrdinary(bare) || slices.ContainsFunc(r.hooks, func(h hook) bool { return r.refOf(h.Object) == bare.Ref() })
			if !isRendered && !isTemporary(render.Object{Object: live}) {
				// It is never created from this body, since it is never due.
				children = append(children, r.hookChild(hook{Object: bare, live: live}))
			}
		}
	}
	return children, nil
}
