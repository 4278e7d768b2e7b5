// The records and variants of wit/plugin.wit, field for field, and their way to and from the SDK's types.
// The contract never gains a field or a case, so neither do these.

package homeostat

import (
	"cmp"
	"fmt"
	"time"
)

type (
	optional = variant[span]

	wireRef struct {
		apiVersion, kind span
		namespace        optional
		name             span
	}
	wireFailure struct {
		reason, message span
		retry           variant[uint64]
		status, options optional
	}
	wireError struct {
		reason, message span
		maybeApplied    bool
	}
	wireRequest struct {
		exchange variant[wireExec]
		options  optional
	}
	wireHTTP struct {
		method, url, headers, body span
	}
	wireTCP struct {
		host span
		port uint16
		send span
	}
	wireExec struct {
		pod            wireRef
		container      optional
		command, stdin span
	}
	// wirePair is a header or an extension.
	wirePair struct {
		name, value span
	}
	wireReply struct {
		code                       uint32
		headers, body, errorOutput span
		options                    optional
	}
	wireOutcome struct {
		label span
		reply variant[wireReply]
		err   variant[wireError]
	}
	wireChild struct {
		body    span
		options optional
	}
	wireChange struct {
		target   wireRef
		state    variant[wireError]
		outdated bool
		options  optional
	}
	wireDrift struct {
		path                     span
		desired, actual, manager optional
	}
	wireStep struct {
		action  variant[wireRequest]
		after   span
		options optional
	}
	wirePatch struct {
		target      wireRef
		subresource optional
		format      PatchFormat
		body        span
	}
	wireEvent struct {
		warning         bool
		reason, message span
	}
	wireVerdict struct {
		denial, patch optional
		warnings      span
		options       optional
	}
	wirePlan struct {
		steps     span
		status    optional
		againInMs variant[uint64]
		finished  bool
		options   optional
	}
)

func lowerRef(r Ref) wireRef {
	return wireRef{lowerText(r.APIVersion), lowerText(r.Kind), lowerOptional(r.Namespace), lowerText(r.Name)}
}

func liftRef(r wireRef) Ref {
	return Ref{liftText(r.apiVersion), liftText(r.kind), liftOptional(r.namespace), liftText(r.name)}
}

func lowerOptions(options Object) optional {
	if len(options) == 0 {
		return optional{}
	}
	return lowerOptional(encode(options))
}

func lowerStatus(status Object) optional {
	if status == nil {
		return optional{}
	}
	return lowerOptional(encode(status))
}

func lowerFailure(f *Failure) wireFailure {
	wire := wireFailure{reason: lowerText(f.Reason), message: lowerText(f.Message), status: lowerStatus(asObject(f.Status))}
	switch {
	case f.Retry == OnChange:
		wire.retry.tag = 2
	case f.Retry != Backoff:
		wire.retry = variant[uint64]{1, delayMillis(time.Duration(f.Retry))}
	}
	return wire
}

func liftError(e *wireError) error {
	return &HostError{liftText(e.reason), liftText(e.message), e.maybeApplied}
}

func lowerExtension(e Extension) wirePair {
	return wirePair{lowerText(e.Name), lowerText(encode(e.Arguments))}
}

func lowerRequest(r Request) wireRequest {
	wire := wireRequest{options: lowerOptions(r.options())}
	switch e := r.Exchange.(type) {
	case HTTP:
		headers := each(e.Headers, func(h Header) wirePair { return wirePair{lowerText(h.Name), lowerText(h.Value)} })
		http := wireHTTP{lowerText(cmp.Or(e.Method, "GET")), lowerText(e.URL), lowerList(headers), lowerList(e.Body)}
		wire.exchange = newVariant[wireExec](0, http)
	case TCP:
		wire.exchange = newVariant[wireExec](1, wireTCP{lowerText(e.Host), e.Port, lowerList(e.Send)})
	case Exec:
		command := lowerList(each(e.Command, lowerText))
		wire.exchange = variant[wireExec]{2, wireExec{lowerRef(e.Pod), lowerOptional(e.Container), command, lowerList(e.Stdin)}}
	case Extension:
		wire.exchange = newVariant[wireExec](3, lowerExtension(e))
	case Stream:
		wire.exchange = newVariant[wireExec](3, lowerExtension(e.extension()))
	default:
		panic(fmt.Sprintf("a request's Exchange is %T; give an HTTP, TCP or Exec value", e))
	}
	return wire
}

func liftReply(r *wireReply) Reply {
	headers := each(liftList[wirePair](r.headers), func(h wirePair) Header { return Header{liftText(h.name), liftText(h.value)} })
	return Reply{int(r.code), headers, liftList[byte](r.body), liftList[byte](r.errorOutput)}
}

func liftOutcome(wire wireOutcome) Outcome {
	outcome := Outcome{Label: liftText(wire.label)}
	if wire.reply.tag == 1 {
		outcome.Reply = new(liftReply(&wire.reply.payload))
	}
	if wire.err.tag == 1 {
		outcome.Err = liftError(&wire.err.payload)
	}
	return outcome
}

func lowerChild(c encodedChild) wireChild {
	return wireChild{lowerText(c.body), lowerOptions(c.options)}
}

func liftChange(wire wireChange) *Change {
	change := &Change{
		Target:   liftRef(wire.target),
		State:    [...]State{InSync, Missing, Drifted, Surplus, Terminating, Foreign, Blocked, Extended}[wire.state.tag],
		Outdated: wire.outdated,
	}
	switch payload := &wire.state.payload; change.State {
	case Drifted:
		change.Drift = each(liftList[wireDrift](*as[span](payload)), liftDrift)
	case Foreign:
		change.Owner = liftText(*as[span](payload))
	case Blocked:
		change.Err = liftError(payload)
	case Extended:
		extension := as[wirePair](payload)
		change.Extension = &Extension{liftText(extension.name), parseValue(liftText(extension.value))}
	}
	return change.withOptions(parse(liftOptional(wire.options)))
}

func liftDrift(d wireDrift) Drift {
	desired, actual := parseValue(liftOptional(d.desired)), parseValue(liftOptional(d.actual))
	return Drift{liftText(d.path), desired, actual, liftOptional(d.manager)}
}

func lowerAction(action Action) variant[wireRequest] {
	switch a := action.(type) {
	case Apply:
		return newVariant[wireRequest](0, lowerRef(Ref(a)))
	case Adopt:
		return newVariant[wireRequest](1, lowerRef(Ref(a)))
	case Release:
		return newVariant[wireRequest](2, lowerRef(Ref(a)))
	case Delete:
		return newVariant[wireRequest](3, lowerRef(Ref(a)))
	case Evict:
		return newVariant[wireRequest](4, lowerRef(Ref(a)))
	case Patch:
		patch := wirePatch{lowerRef(a.Target), lowerOptional(a.Subresource), a.Format, lowerText(encode(a.Body))}
		return newVariant[wireRequest](5, patch)
	case Call:
		return variant[wireRequest]{6, lowerRequest(Request(a))}
	case Emit:
		return newVariant[wireRequest](7, wireEvent{a.Warning, lowerText(a.Reason), lowerText(a.Message)})
	case Extension:
		return newVariant[wireRequest](8, lowerExtension(a))
	case Act:
		return newVariant[wireRequest](8, lowerExtension(a.extension()))
	}
	panic(fmt.Sprintf("a step's Action is %T; give a value such as homeostat.Apply(ref)", action))
}

func lowerStep(s Step) wireStep {
	after := each(s.After, func(place int) uint32 { return uint32(place) })
	return wireStep{lowerAction(s.Action), lowerList(after), lowerOptions(s.options())}
}

func lowerPlan(p Plan) wirePlan {
	return wirePlan{
		steps:     lowerList(each(p.Steps, lowerStep)),
		status:    lowerStatus(p.wholeStatus()),
		againInMs: variant[uint64]{uint8(bit(p.AgainIn != 0)), delayMillis(p.AgainIn)},
		finished:  p.Finished,
		options:   lowerOptions(p.options()),
	}
}

func lowerVerdict(r reviewed) wireVerdict {
	wire := wireVerdict{denial: lowerOptional(r.Denial), warnings: lowerList(each(r.Warnings, lowerText))}
	if len(r.patch) > 0 {
		wire.patch = lowerOptional(encode(r.patch))
	}
	return wire
}
