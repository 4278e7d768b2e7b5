//go:build !wasip1

// The SDK's types, to and from the shapes of the harness protocol.

package homeostat

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"time"
)

// listOf is [each] for JSON, in which nil would be no list.
func listOf[T any](items []T, convert func(T) Object) []Object {
	return append([]Object{}, each(items, convert)...)
}

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func refJSON(r Ref) Object {
	return Object{"apiVersion": r.APIVersion, "kind": r.Kind, "namespace": orNull(r.Namespace), "name": r.Name}
}

func bytesFrom(value any) []byte {
	if text, isText := value.(string); isText {
		return []byte(text)
	}
	bytes, _ := base64.StdEncoding.DecodeString(asObject(value).Text("base64"))
	return bytes
}

func headerJSON(h Header) Object {
	return Object{"name": h.Name, "value": h.Value}
}

func extensionJSON(e Extension) Object {
	return Object{"name": e.Name, "arguments": e.Arguments}
}

func requestJSON(r Request) Object {
	request := Object{"options": r.options().orNil()}
	switch e := r.Exchange.(type) {
	case HTTP:
		request["http"] = Object{"method": cmp.Or(e.Method, "GET"), "url": e.URL, "headers": listOf(e.Headers, headerJSON), "body": bytesJSON(e.Body)}
	case TCP:
		request["tcp"] = Object{"host": e.Host, "port": e.Port, "send": bytesJSON(e.Send)}
	case Exec:
		request["exec"] = Object{"pod": refJSON(e.Pod), "container": orNull(e.Container), "command": append([]string{}, e.Command...), "stdin": bytesJSON(e.Stdin)}
	case Extension:
		request["extension"] = extensionJSON(e)
	case Stream:
		request["extension"] = extensionJSON(e.extension())
	default:
		panic(fmt.Sprintf("a request's Exchange is %T; give an HTTP, TCP or Exec value", e))
	}
	return request
}

func replyJSON(r Reply) Object {
	return Object{"code": r.Code, "headers": listOf(r.Headers, headerJSON), "body": bytesJSON(r.Body), "errorOutput": bytesJSON(r.ErrorOutput)}
}

func replyFrom(reply Object) *Reply {
	if reply == nil {
		return nil
	}
	headers := each(reply.Objects("headers"), func(h Object) Header { return Header{h.Text("name"), h.Text("value")} })
	return &Reply{int(reply.Int("code")), headers, bytesFrom(reply["body"]), bytesFrom(reply["errorOutput"])}
}

func errorJSON(err error) Object {
	refusal, _ := errors.AsType[*HostError](err)
	refusal = cmp.Or(refusal, &HostError{Reason: "Error"})
	return Object{"reason": refusal.Reason, "message": err.Error(), "maybeApplied": refusal.MaybeApplied}
}

func errorFrom(holder Object) error {
	if e := holder.Object("error"); e != nil {
		return &HostError{e.Text("reason"), e.Text("message"), e.Bool("maybeApplied")}
	}
	return nil
}

func failureJSON(f *Failure) Object {
	failure := Object{"reason": f.Reason, "message": f.Message, "status": f.Status}
	if f.Retry == OnChange {
		failure["retry"] = "onChange"
	} else if f.Retry != Backoff {
		failure["retry"] = Object{"afterMs": delayMillis(time.Duration(f.Retry))}
	}
	return failure
}

func changeFrom(c Object) *Change {
	change := &Change{
		Target:   Ref{c.Text("target", "apiVersion"), c.Text("target", "kind"), c.Text("target", "namespace"), c.Text("target", "name")},
		State:    State(strings.Replace(c.Text("state"), "inSync", string(InSync), 1)),
		Outdated: c.Bool("outdated"),
		Drift:    each(c.Objects("drift"), func(d Object) Drift { return Drift{d.Text("path"), d["desired"], d["actual"], d.Text("manager")} }),
		Owner:    c.Text("whose"),
		Err:      errorFrom(c),
	}
	return change.withOptions(c.Object("options"))
}

func stepJSON(s Step) Object {
	step := Object{"after": s.After, "options": s.options().orNil()}.sparse()
	switch a := s.Action.(type) {
	case Apply:
		step["apply"] = refJSON(Ref(a))
	case Adopt:
		step["adopt"] = refJSON(Ref(a))
	case Release:
		step["release"] = refJSON(Ref(a))
	case Delete:
		step["delete"] = refJSON(Ref(a))
	case Evict:
		step["evict"] = refJSON(Ref(a))
	case Patch:
		format := [...]string{"apply", "merge", "strategic", "jsonPatch"}[a.Format]
		step["patch"] = Object{"target": refJSON(a.Target), "subresource": orNull(a.Subresource), "format": format, "body": a.Body}
	case Call:
		step["call"] = requestJSON(Request(a))
	case Emit:
		step["emit"] = Object{"warning": a.Warning, "reason": a.Reason, "message": a.Message}
	case Extension:
		step["extension"] = extensionJSON(a)
	case Act:
		step["extension"] = extensionJSON(a.extension())
	default:
		panic(fmt.Sprintf("a step's Action is %T; give a value such as homeostat.Apply(ref)", a))
	}
	return step
}

func planJSON(p Plan) Object {
	plan := Object{"steps": each(p.Steps, stepJSON), "status": p.wholeStatus(), "finished": p.Finished, "options": p.options()}.sparse()
	if p.AgainIn != 0 {
		plan["againInMs"] = delayMillis(p.AgainIn)
	}
	return plan
}
