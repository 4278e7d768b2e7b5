// The SDK's values, as the suite wants them reported.

package main

import (
	"encoding/hex"
	"errors"

	"homeostat"
)

func each[T any](items []T, report func(T) any) []any {
	reports := []any{}
	for _, item := range items {
		reports = append(reports, report(item))
	}
	return reports
}

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func reportError(err error) object {
	refusal, ok := errors.AsType[*homeostat.HostError](err)
	if !ok {
		return nil
	}
	return object{"reason": refusal.Reason, "message": refusal.Message, "maybeApplied": refusal.MaybeApplied}
}

func reportReply(reply *homeostat.Reply) object {
	if reply == nil {
		return nil
	}
	return object{
		"code":        reply.Code,
		"headers":     each(reply.Headers, func(h homeostat.Header) any { return []string{h.Name, h.Value} }),
		"body":        hex.EncodeToString(reply.Body),
		"errorOutput": hex.EncodeToString(reply.ErrorOutput),
	}
}

func reportOutcome(outcome homeostat.Outcome) any {
	return object{"label": outcome.Label, "reply": reportReply(outcome.Reply), "error": reportError(outcome.Err)}
}

func reportChange(change *homeostat.Change) any {
	var detail any
	switch change.State {
	case homeostat.Drifted:
		detail = each(change.Drift, func(d homeostat.Drift) any {
			return object{"path": d.Path, "desired": d.Desired, "actual": d.Actual, "manager": orNull(d.Manager)}
		})
	case homeostat.Foreign:
		detail = change.Owner
	case homeostat.Blocked:
		detail = reportError(change.Err)
	case homeostat.Extended:
		detail = object{"name": change.Extension.Name, "arguments": change.Extension.Arguments}
	}
	ref := change.Target
	target := object{"apiVersion": ref.APIVersion, "kind": ref.Kind, "namespace": orNull(ref.Namespace), "name": ref.Name}
	return object{"target": target, "state": change.State, "outdated": change.Outdated, "detail": detail}
}
