// Walks the graph for one parent: which children it should have, and which resources must wait.

package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"homeostat"
	"homeostat-engines/kro/expression"
	"homeostat-engines/kro/graph"
	"homeostat-engines/kro/simpleschema"
)

// maxCollection is kro's default.
const maxCollection = 1000

// A stage says how far a resource has come.
type stage int

const (
	// waiting means that its inputs are not known, so neither is what it stands for.
	waiting stage = iota
	// unready means that one of its objects is absent, or does not meet readyWhen.
	unready
	ready
	excluded
)

type progress struct {
	stage stage
	// why is for one that is waiting or unready.
	why string
}

// An evaluation is one walk of the graph.
type evaluation struct {
	graph  *graph.Graph
	pass   *homeostat.Pass
	parent homeostat.Object
	// values has schema, and each resource whose objects exist.
	values   map[string]any
	progress map[*graph.Resource]progress
	children children
}

func newEvaluation(g *graph.Graph, pass *homeostat.Pass, parent homeostat.Object) *evaluation {
	schema := expression.FromObject(parent, &simpleschema.Schema{Properties: map[string]*simpleschema.Schema{"spec": g.Spec}})
	delete(schema, "status")
	return &evaluation{g, pass, parent, map[string]any{"schema": schema}, map[*graph.Resource]progress{}, newChildren(pass)}
}

func (e *evaluation) desire() ([]homeostat.Child, error) {
	// A waiting resource has bodies too, where they can be made from objects that are not ready.
	drafts := map[*graph.Resource][]homeostat.Object{}
	for _, r := range e.graph.Resources {
		progress, bodies, err := e.visit(r)
		e.progress[r] = progress
		if err == nil && progress.stage != waiting {
			err = e.children.want(r, bodies)
		}
		if err != nil {
			return nil, e.failure(err)
		}
		drafts[r] = bodies
	}
	for _, r := range e.graph.Resources {
		if e.progress[r].stage == waiting && !r.IsExternal {
			if err := e.children.hold(r, drafts[r]); err != nil {
				return nil, err
			}
		}
	}
	return e.children.list(), nil
}

// visit returns the bodies of the resource's children.
func (e *evaluation) visit(r *graph.Resource) (progress, []homeostat.Object, error) {
	scope := expression.Scope{Values: e.values, HasSecrets: r.IsSecret() || slices.ContainsFunc(r.Needs, (*graph.Resource).IsSecret)}
	if slices.ContainsFunc(r.Needs, func(need *graph.Resource) bool { return e.progress[need].stage == excluded }) {
		return progress{stage: excluded}, nil, nil
	}
	isIncluded, awaited, err := e.isIncluded(r, scope)
	if err != nil || !isIncluded && awaited == "" {
		return progress{stage: excluded}, nil, err
	}
	if at := slices.IndexFunc(r.Needs, e.isNotReady); at >= 0 && awaited == "" {
		awaited = "it waits for " + r.Needs[at].ID
	} else if e.isSuspended() {
		awaited = "it is suspended"
	}

	bodies, objects, absent, err := e.observe(r, scope)
	switch {
	case awaited != "":
		// An error may be due to an input that is not ready.
		return progress{waiting, awaited}, bodies, nil
	case errors.Is(err, expression.ErrPending):
		return progress{waiting, err.Error()}, nil, nil
	case err != nil:
		return progress{}, nil, err
	case absent != "":
		return progress{unready, absent}, bodies, nil
	}
	readiness, err := readiness(r, objects)
	return readiness, bodies, err
}

func (e *evaluation) isNotReady(r *graph.Resource) bool {
	return e.progress[r].stage != ready
}

func (e *evaluation) isSuspended() bool {
	value := strings.ToLower(e.parent.Text("metadata", "annotations", "kro.run/reconcile"))
	return value == "suspended" || value == "disabled"
}

// isIncluded evaluates includeWhen. Where that cannot be done yet, awaited says why.
func (e *evaluation) isIncluded(r *graph.Resource, scope expression.Scope) (isIncluded bool, awaited string, err error) {
	for _, need := range r.Needs {
		if graph.Uses(r.IncludeWhen, need.ID) && e.isNotReady(need) {
			return false, "it waits for " + need.ID, nil
		}
	}
	for _, condition := range r.IncludeWhen {
		holds, err := condition.Bool(scope)
		// No one but the user fills in the spec, so a field that it lacks is a failure.
		readsObjects := slices.ContainsFunc(condition.Variables, func(name string) bool { return e.graph.Resource(name) != nil })
		if errors.Is(err, expression.ErrPending) && readsObjects {
			return false, err.Error(), nil
		} else if !holds {
			return false, "", err
		}
	}
	return true, "", nil
}

// observe renders the resource, finds its objects and sets its variable. If an object is missing, absent says which.
func (e *evaluation) observe(r *graph.Resource, scope expression.Scope) (bodies []homeostat.Object, objects []any, absent string, err error) {
	if bodies, err = render(r, scope); err != nil {
		return nil, nil, "", err
	}
	var found []homeostat.Object
	if r.IsExternal {
		found, absent, err = readExternal(e.pass, r, bodies[0])
		bodies = nil
	} else {
		found, absent, err = e.children.find(r, bodies)
	}
	if err != nil {
		return nil, nil, "", err
	}
	objects = make([]any, len(found))
	for at, object := range found {
		objects[at] = expression.FromObject(object, nil)
	}
	if r.IsCollection {
		e.values[r.ID] = objects
	} else if len(objects) > 0 {
		e.values[r.ID] = objects[0]
	}
	return bodies, objects, absent, nil
}

// render returns a body for each combination of the iterators. The last one changes fastest.
func render(r *graph.Resource, scope expression.Scope) ([]homeostat.Object, error) {
	scopes := []expression.Scope{scope}
	for _, iterator := range r.ForEach {
		items, err := iterator.Over.List(scope)
		if err != nil || len(items) == 0 {
			return nil, err
		}
		if len(scopes)*len(items) > maxCollection {
			return nil, fmt.Errorf("%s: %s would have more than %d objects", r.Place, r.ID, maxCollection)
		}
		var combined []expression.Scope
		for _, outer := range scopes {
			for _, item := range items {
				inner := expression.Scope{Values: maps.Clone(outer.Values), HasSecrets: outer.HasSecrets}
				inner.Values[iterator.Name] = item
				combined = append(combined, inner)
			}
		}
		scopes = combined
	}
	bodies := make([]homeostat.Object, len(scopes))
	for at, scope := range scopes {
		body, err := r.Body.Render(scope)
		if err != nil {
			return nil, err
		}
		bodies[at] = body.(map[string]any)
		if err := checkMetadata(r, bodies[at].Object("metadata")); err != nil {
			return nil, fmt.Errorf("%s: %s: %w", r.Place, r.ID, err)
		}
	}
	return bodies, nil
}

// checkMetadata is for the fields that the engine reads or changes. A wrong type there would be taken for no value.
func checkMetadata(r *graph.Resource, metadata homeostat.Object) error {
	_, isText := metadata["namespace"].(string)
	switch {
	case metadata.Text("name") == "" && !(r.IsExternal && r.IsCollection):
		return errors.New("metadata.name must be a string that is not empty")
	case metadata["namespace"] != nil && !isText:
		return errors.New("metadata.namespace must be a string")
	case metadata["labels"] != nil && metadata.Object("labels") == nil:
		return errors.New("metadata.labels must be a map")
	}
	return nil
}

func readiness(r *graph.Resource, objects []any) (progress, error) {
	for _, object := range objects {
		scope := expression.Scope{Values: map[string]any{r.ReadyVariable(): object}, HasSecrets: r.IsSecret()}
		for _, condition := range r.ReadyWhen {
			switch holds, err := condition.Bool(scope); {
			case errors.Is(err, expression.ErrPending):
				return progress{unready, err.Error()}, nil
			case err != nil:
				return progress{}, err
			case !holds:
				return progress{unready, fmt.Sprintf("%s: %s is false", condition.Place, condition)}, nil
			}
		}
	}
	return progress{stage: ready}, nil
}
