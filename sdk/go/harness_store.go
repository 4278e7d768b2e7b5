//go:build !wasip1

// The harness's objects: how they differ from what is desired, and what writes do to them.

package homeostat

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
)

type store map[Ref]*stored

type stored struct {
	object  Object
	applied *wanted // nil unless it is a child
}

// wanted is a child that Desire asked for, with its namespace and its kind's options filled in.
type wanted struct {
	controller string
	target     Ref
	body       Object // nil for a recorded child, of which only the live object is known
	options    Object
}

func (e *stored) isChildOf(controller string) bool {
	return e != nil && e.applied != nil && e.applied.controller == controller
}

func (e *stored) isDeleting() bool {
	return e.object.Get("metadata", "deletionTimestamp") != nil
}

func (w *wanted) update() Update {
	return cmp.Or(Update(w.options.Text("update")), UpdateApply)
}

func (w *wanted) ignores(path string) bool {
	ignored, _ := w.options["ignore"].([]any)
	return slices.Contains(ignored, any(path))
}

func compareRefs(a, b Ref) int {
	key := func(r Ref) []string { return []string{r.APIVersion, r.Kind, r.Namespace, r.Name} }
	return slices.Compare(key(a), key(b))
}

func (s store) sorted() []*stored {
	return each(slices.SortedFunc(maps.Keys(s), compareRefs), func(r Ref) *stored { return s[r] })
}

func (s store) diff(controller string, children []*wanted) []*Change {
	changes := each(children, s.compare)
	for _, entry := range s.sorted() {
		isNamed := func(child *wanted) bool { return child.target == entry.applied.target }
		if entry.isChildOf(controller) && !slices.ContainsFunc(children, isNamed) {
			change := &Change{Target: entry.applied.target, State: Surplus, Update: entry.applied.update()}
			if entry.isDeleting() {
				change.State = Terminating
			}
			changes = append(changes, change)
		}
	}
	return changes
}

func (s store) compare(child *wanted) *Change {
	change := &Change{Target: child.target, State: InSync, Update: child.update()}
	switch entry := s[child.target]; {
	case entry == nil:
		change.State = Missing
	case entry.isDeleting():
		change.State = Terminating
	case entry.applied == nil && child.options.Bool("adopt"):
		change.State, change.Outdated, change.Drift = Drifted, true, child.drift("", child.body, nil, entry.object)
	case entry.applied == nil:
		change.State, change.Owner = Foreign, "it has no controller"
	case !entry.isChildOf(child.controller):
		change.State, change.Owner = Foreign, "it belongs to the controller "+entry.applied.controller
	case child.update() != UpdateCreateOnly:
		before := entry.applied.body
		isCovered := func(d Drift) bool { return before == nil && covers(d.Actual, d.Desired) }
		if drift := slices.DeleteFunc(child.drift("", child.body, before, entry.object), isCovered); len(drift) > 0 {
			change.Drift = drift
			change.State, change.Outdated = Drifted, child.drift("", child.body, before, before) != nil
		}
	}
	return change
}

// covers says whether actual is desired but for what an API server adds and leaves out.
func covers(actual, desired any) bool {
	if items, isList := desired.([]any); isList {
		held, _ := actual.([]any)
		return slices.EqualFunc(held, items, covers)
	}
	if fields := asObject(desired); fields != nil {
		for key, field := range fields {
			if !covers(asObject(actual)[key], field) {
				return false
			}
		}
		return true
	}
	isZero := slices.Contains([]string{"false", "0", `""`}, encode(desired))
	return desired == nil || encode(actual) == encode(desired) || actual == nil && isZero
}

// mergedKeys lists the keys that are asked for now, or were before.
// It is false where the value is replaced whole, as a list is.
func mergedKeys(desired, before, actual any) ([]string, bool) {
	if asObject(actual) == nil || asObject(desired) == nil && (desired != nil || asObject(before) == nil) {
		return nil, false
	}
	var keys []string
	for _, object := range []Object{asObject(desired), asObject(before)} {
		for key, value := range object {
			if value != nil {
				keys = append(keys, key)
			}
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys), true
}

func (w *wanted) drift(path string, desired, before, actual any) (found []Drift) {
	if w.ignores(path) {
		return nil
	}
	keys, isMerged := mergedKeys(desired, before, actual)
	if !isMerged && encode(desired) != encode(actual) {
		return []Drift{{Path: path, Desired: desired, Actual: actual}}
	}
	for _, key := range keys {
		found = append(found, w.drift(path+"."+key, asObject(desired)[key], asObject(before)[key], asObject(actual)[key])...)
	}
	return found
}

// write returns actual as server-side apply would leave it.
func (w *wanted) write(path string, desired, before, actual any) any {
	if w.ignores(path) {
		return actual
	}
	keys, isMerged := mergedKeys(desired, before, actual)
	if !isMerged {
		return desired
	}
	merged := objectOf(actual)
	for _, key := range keys {
		if merged[key] = w.write(path+"."+key, asObject(desired)[key], asObject(before)[key], merged[key]); merged[key] == nil {
			delete(merged, key)
		}
	}
	if desired == nil && len(merged) == 0 {
		return nil
	}
	return merged
}

func (s store) apply(child *wanted, adopts bool) error {
	old, change := s[child.target], s.compare(child)
	if change.State == Foreign && !(adopts && old.applied == nil) {
		return &HostError{Reason: "Foreign", Message: child.target.String() + ": " + change.Owner}
	}
	object, generation := child.body, int64(1)
	if old != nil && !(child.update() == UpdateRecreate && change.Outdated) {
		var before Object
		if old.applied != nil {
			before = old.applied.body
		}
		if object = old.object; child.update() != UpdateCreateOnly {
			object = asObject(child.write("", child.body, before, old.object))
		}
		isNewSpec := encode(object["spec"]) != encode(old.object["spec"])
		generation = old.object.Int("metadata", "generation") + int64(bit(isNewSpec))
	}
	object = plain(object)
	object.Set(generation, "metadata", "generation")
	s[child.target] = &stored{object, child}
	return nil
}

// asStored turns a Secret's stringData into data.
func asStored(object Object) Object {
	if object.Ref().Is(secretKind) {
		for key, value := range object.Object("stringData") {
			if text, isText := value.(string); isText {
				object.Set(base64.StdEncoding.EncodeToString([]byte(text)), "data", key)
			}
		}
		delete(object, "stringData")
	}
	return object
}

func (s store) release(target Ref) {
	if entry := s[target]; entry != nil {
		entry.applied = nil
	}
}

func (s store) delete(target Ref) {
	if entry := s[target]; entry != nil && entry.applied != nil && entry.applied.options.Bool("keep") {
		s.release(target)
	} else {
		delete(s, target)
	}
}

// healthyStatus is what the object's own controller would write once all is well.
func healthyStatus(object Object) Object {
	status := Object{"observedGeneration": object.Int("metadata", "generation")}
	count := func(pods int64, fields ...string) {
		for _, field := range fields {
			status[field] = pods
		}
	}
	holds := func(conditionType string) { status["conditions"] = []Object{{"type": conditionType, "status": True}} }
	switch object.Text("kind") {
	case "Deployment", "StatefulSet", "ReplicaSet", "ReplicationController":
		count(replicasOf(object.Object("spec")), "replicas", "updatedReplicas", "readyReplicas", "availableReplicas")
	case "DaemonSet":
		count(1, "desiredNumberScheduled", "currentNumberScheduled", "updatedNumberScheduled", "numberReady", "numberAvailable")
	case "Pod":
		status["phase"] = "Running"
		holds("Ready")
	case "Job":
		count(1, "succeeded")
		holds("Complete")
	case "Service":
		return Object{"loadBalancer": Object{"ingress": []Object{{"hostname": "balancer.invalid"}}}}
	case "PersistentVolumeClaim":
		return Object{"phase": "Bound"}
	case "CustomResourceDefinition":
		holds("Established")
	case "APIService":
		holds("Available")
	default:
		holds("Ready")
	}
	return status
}
