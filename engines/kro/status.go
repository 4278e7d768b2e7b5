// The parent's status: the graph's fields, its state, and kro's conditions or the graph's own.

package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"homeostat"
	"homeostat-engines/kro/expression"
	"homeostat-engines/kro/graph"
	"homeostat-engines/kro/library"
)

// report returns a plan with the status. A field that fails holds up no child.
func (e *evaluation) report() homeostat.Plan {
	isSecret := func(r *graph.Resource) bool {
		return r.IsSecret() && graph.Uses(slices.Concat(e.graph.Status.Expressions, e.graph.Conditions), r.ID)
	}
	scope := expression.Scope{Values: e.values, HasSecrets: slices.ContainsFunc(e.graph.Resources, isSecret)}
	status, err := e.graph.Status.RenderKnown(scope)

	state, conditions := "ACTIVE", builtInConditions("True", "AllResourcesReady", "all resources are created and ready")
	if e.isSuspended() {
		state, conditions = "IN_PROGRESS", builtInConditions("False", "ReconciliationSuspended", "kro.run/reconcile is set on this object")
	} else if err != nil {
		conditions = builtInConditions("False", "StatusFailed", err.Error())
	} else if why := e.whyNotReady(); why != "" {
		state, conditions = "IN_PROGRESS", builtInConditions("False", "NotReady", why)
	}
	if len(e.graph.Conditions) > 0 {
		var failures error
		conditions, failures = e.ownConditions(scope, conditions)
		err = errors.Join(err, failures)
	}

	status["state"], status["conditions"] = state, conditions
	plan := homeostat.Plan{Status: status}
	if err != nil {
		status["state"] = "ERROR"
		plan.Add(homeostat.Step{Action: homeostat.Emit{Warning: true, Reason: "StatusFailed", Message: err.Error()}})
	}
	return plan
}

// whyNotReady names the first resource that is not, which is what any later one waits for.
func (e *evaluation) whyNotReady() string {
	lagging := slices.DeleteFunc(slices.Clone(e.graph.Resources), func(r *graph.Resource) bool { return e.progress[r].stage >= ready })
	if len(lagging) == 0 {
		return ""
	}
	why := lagging[0].ID + ": " + e.progress[lagging[0]].why
	if more := len(lagging) - 1; more > 0 {
		why += fmt.Sprintf(" (and %d more not ready)", more)
	}
	return why
}

func condition(conditionType, status, reason, message string) any {
	return map[string]any{"type": conditionType, "status": status, "reason": reason, "message": message}
}

func builtInConditions(status, reason, message string) []any {
	return []any{
		condition("Ready", status, reason, message),
		condition("ResourcesReady", status, reason, message),
		condition("GraphResolved", "True", "Resolved", "the graph was checked when the plugin was loaded"),
		condition("InstanceManaged", "True", "Managed", "the plugin manages this object"),
	}
}

// ownConditions keeps the last conditions beside the new ones while any expression has no value.
func (e *evaluation) ownConditions(scope expression.Scope, builtIn []any) (conditions []any, failures error) {
	schema := maps.Clone(e.values["schema"].(map[string]any))
	schema["status"] = map[string]any{"conditions": builtIn}
	scope.Values = maps.Clone(scope.Values)
	scope.Values["schema"] = schema

	seen, isComplete := map[string]bool{}, true
	for _, each := range e.graph.Conditions {
		found, err := conditionsFrom(each, scope, seen)
		conditions = append(conditions, found...)
		isComplete = isComplete && err == nil
		if !errors.Is(err, expression.ErrPending) {
			failures = errors.Join(failures, err)
		}
	}
	for _, last := range e.parent.Objects("status", "conditions") {
		if !isComplete && !seen[last.Text("type")] {
			conditions = append(conditions, last)
		}
	}
	return conditions, failures
}

// conditionsFrom adds their types to seen.
func conditionsFrom(from *expression.Expression, scope expression.Scope, seen map[string]bool) (conditions []any, err error) {
	value, err := from.Value(scope)
	if err != nil {
		return nil, err
	}
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	for _, item := range items {
		fields, _ := item.(map[string]any)
		text := homeostat.Object(fields).Text
		if err := library.CheckCondition(text("type"), text("status")); err != nil {
			return conditions, fmt.Errorf("%s: %w", from.Place, err)
		} else if seen[text("type")] {
			return conditions, fmt.Errorf("%s: there is a condition %s already", from.Place, text("type"))
		}
		seen[text("type")] = true
		conditions = append(conditions, condition(text("type"), text("status"), text("reason"), text("message")))
	}
	return conditions, nil
}

// lastStatus is for a pass that does not come to a status of its own. The graph's fields and conditions stay.
func lastStatus(g *graph.Graph, parent homeostat.Object, state, reason, message string) homeostat.Object {
	status := homeostat.Object{}
	maps.Copy(status, parent.Object("status"))
	conditions := builtInConditions("False", reason, message)
	if len(g.Conditions) > 0 {
		conditions = nil
		if state == "DELETING" {
			conditions = append(conditions, condition("ResourcesReady", "False", reason, message))
		}
		for _, last := range parent.Objects("status", "conditions") {
			if state != "DELETING" || last.Text("type") != "ResourcesReady" {
				conditions = append(conditions, last)
			}
		}
	}
	status["state"], status["conditions"] = state, conditions
	return status
}

// failure leaves the host's own errors to be retried. Any other is in the graph or its inputs.
func (e *evaluation) failure(err error) error {
	if _, isHostError := errors.AsType[*homeostat.HostError](err); isHostError {
		return err
	}
	status := lastStatus(e.graph, e.parent, "ERROR", "NotReady", err.Error())
	return &homeostat.Failure{Reason: "Invalid", Message: err.Error(), Retry: homeostat.OnChange, Status: status}
}
