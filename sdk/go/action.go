// Actions: functions of the plugin that change something outside the cluster, and their stored results.

package homeostat

import (
	"fmt"
	"slices"
)

// An ActionFunc is a function that changes something outside the cluster. List it in the plugin's Actions.
//
// The host runs it in a fresh instance, as a step of a checked plan, and stores its result. In and Out cross as
// JSON. With nothing to report, make Out a struct{}: that result is null, which no pass needs to read.
type ActionFunc[In, Out any] struct {
	Name string
	// Run may read as a pass does, and send what the plugin's Calls and Probes allow.
	Run func(pass *Pass, input In, invocation Invocation) (Out, error)
}

// AnyActionFunc is an [ActionFunc], whatever the types of its input and result.
type AnyActionFunc interface {
	name() string
	act(pass *Pass, input string, invocation Invocation) (result any, err error)
}

// An Invocation is one run of an [ActionFunc].
type Invocation struct {
	// Key is the idempotency key, which a retry gets again. Pass it on wherever an API takes one.
	Key        string
	Controller string
	Parent     Object
}

// With returns what a [Step] needs to run the action.
func (a ActionFunc[In, Out]) With(input In) Act {
	return Act{Name: a.Name, Input: input}
}

// Result is [Result] for a step of this action that has no label of its own.
func (a ActionFunc[In, Out]) Result(pass *Pass) (result Out, found bool, err error) {
	return Result[Out](pass, a.Name)
}

// Result returns the stored result of the action with this label. A null result is found, and is T's zero value.
//
// The pass's plan acknowledges a result that it has read, and later passes no longer find it.
// So put it where it belongs, in a child or in the status, in the same pass.
func Result[T any](pass *Pass, label string) (result T, found bool, err error) {
	outcomes := pass.LastOutcomes()
	at := slices.IndexFunc(outcomes, func(o Outcome) bool { return o.Label == label && o.Err == nil && o.Reply != nil })
	if at < 0 {
		return result, false, nil
	}
	if err := decode(string(outcomes[at].Reply.Body), &result); err != nil {
		message := fmt.Sprintf("the result of %s cannot be decoded: %s", label, err)
		return *new(T), false, &HostError{Reason: "Undecodable", Message: message}
	}
	pass.results.Lock()
	defer pass.results.Unlock()
	pass.results.read = append(pass.results.read, label)
	return result, true, nil
}

// acknowledgements are the plan's own, and those of the results that the pass has read.
func acknowledgements(pass *Pass, plan Plan) []string {
	pass.results.Lock()
	defer pass.results.Unlock()
	labels := slices.Concat(plan.Acknowledge, pass.results.read)
	slices.Sort(labels)
	return slices.Compact(labels)
}

func (a ActionFunc[In, Out]) name() string {
	return a.Name
}

func (a ActionFunc[In, Out]) act(pass *Pass, text string, invocation Invocation) (any, error) {
	var input In
	if err := decode(text, &input); err != nil {
		message := fmt.Sprintf("the input of %s cannot be decoded: %s", a.Name, err)
		return nil, &Failure{Reason: "Undecodable", Message: message, Retry: OnChange}
	}
	result, err := a.Run(pass, input, invocation)
	if _, isEmpty := any(result).(struct{}); isEmpty || err != nil {
		return nil, err
	}
	return result, nil
}

// newActionPass takes the context that the host gives an action.
func newActionPass(host host, context Object) *Pass {
	return &Pass{host: host, phase: Phase(context.Text("phase")), parent: new(context.Object("parent").Ref())}
}

func (p Plugin) act(pass *Pass, name string, context Object) (any, error) {
	invocation := Invocation{context.Text("key"), context.Text("controller"), context.Object("parent")}
	for _, action := range p.Actions {
		if action.name() == name {
			return action.act(pass, encode(context["input"]), invocation)
		}
	}
	return nil, &Failure{Reason: "NoAction", Message: "the plugin has no action named " + name}
}
