//go:build !wasip1

// A pass that a host recorded: what it knew, and so what a test may ask of it.

package homeostat

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"
)

const recordingFormat = "homeostat.dev/recording/v1"

type recording struct {
	file Object
	// seen has the objects that the harness has held, so that it knows when one is gone.
	seen map[Ref]bool
	// complete has the kinds of which the test says that the harness holds every object.
	complete []Kind
	// missed is the first question of this pass that had no answer. The plugin may have dropped the error.
	missed     error
	usedProbes map[int]bool
}

// NewHarnessFromRecording starts where a pass that homeostat record saved did. It ends the test for a bad file.
//
// A pass that asks for something which the recorded one did not fails with NotRecorded.
// Give it with [Harness.Insert], [Harness.AssumeComplete] or the field Answer.
func NewHarnessFromRecording(t TestingT, plugin AnyPlugin, path string) *Harness {
	t.Helper()
	file, err := readRecording(path)
	if err != nil {
		t.Fatalf("cannot use the recording %s: %v", path, err)
		return nil
	}
	h := NewHarness(t, plugin, file["parent"])
	h.Config, h.Controller, h.Phase = file["config"], file.Text("controller"), Phase(file.Text("phase"))
	h.Now = time.UnixMilli(file.Int("nowMs")).UTC()
	h.recording = &recording{file: file, seen: map[Ref]bool{}, usedProbes: map[int]bool{}}
	h.outcomes = each(file.Objects("outcomes"), func(o Object) Outcome {
		return Outcome{o.Text("label"), recordedReply(o), recordedError(o)}
	})
	for _, read := range file.Objects("reads") {
		for _, object := range read.Objects("objects") {
			h.store[object.Ref()] = &stored{object: object}
		}
	}
	for _, object := range file.Objects("children") {
		h.store[object.Ref()] = &stored{object, &wanted{controller: h.Controller, target: object.Ref()}}
	}
	delete(h.store, h.Parent.Ref())
	return h
}

func readRecording(path string) (Object, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var file Object
	if err := decode(strings.TrimPrefix(string(text), "\ufeff"), &file); err != nil {
		return nil, fmt.Errorf("it is not JSON: %w", err)
	}
	if file["format"] != recordingFormat {
		const advice = "Record it with the homeostat that this SDK came with, or update the SDK"
		return nil, fmt.Errorf("its format is %v, and not %s. %s", file["format"], recordingFormat, advice)
	}
	for _, key := range []string{"controller", "phase", "parent", "nowMs", "config"} {
		if file[key] == nil {
			return nil, fmt.Errorf("it has no %s. Record the pass again", key)
		}
	}
	return file, nil
}

// AssumeComplete says that a harness from a recording holds every object of this kind, so any other is absent.
func (h *Harness) AssumeComplete(kind Kind) {
	if h.recording != nil {
		h.recording.complete = append(h.recording.complete, kind)
	}
}

func (h *Harness) noteObjects() {
	if h.recording != nil {
		for target := range h.store {
			h.recording.seen[target] = true
		}
	}
}

// checkGet fails unless it is known whether an object that the harness does not hold exists.
func (r *recording) checkGet(target Ref) error {
	if r.seen[target] || slices.ContainsFunc(r.complete, target.Is) {
		return nil
	}
	for _, read := range r.file.Objects("reads") {
		if recordedRef(read.Object("get")) == target {
			return recordedError(read)
		}
	}
	return r.check(Query{Kind: target.kind(), Namespace: target.Namespace}, "read "+target.String()+". Give it with Insert, or")
}

// checkFind fails unless the harness holds all that the query would find.
func (r *recording) checkFind(query Query) error {
	if slices.ContainsFunc(r.complete, query.Kind.Ref("", "").Is) {
		return nil
	}
	return r.check(query, fmt.Sprintf("look for %s with the labels %q. Insert them, and", query.Kind, query.Labels))
}

// check looks for a recorded find that was at least as wide.
func (r *recording) check(query Query, what string) error {
	terms := normalTerms(query.Labels)
	isNarrower := func(term string) bool { return !slices.Contains(terms, term) }
	for _, read := range r.file.Objects("reads") {
		find := recordedRef(read.Object("find"))
		isThere := find.Is(query.Kind) && cmp.Or(find.Namespace, query.Namespace) == query.Namespace
		if isThere && !slices.ContainsFunc(normalTerms(read.Text("find", "labels")), isNarrower) {
			return recordedError(read)
		}
	}
	return r.miss(what + " call AssumeComplete")
}

// normalTerms gives each term of a selector alike, however it is spelt.
func normalTerms(selector string) []string {
	return each(termsOf(selector), func(term string) string {
		term = strings.ReplaceAll(term, "(", " (")
		term = strings.NewReplacer(" notin ", "!=", " in ", "=", "==", "=", " ", "", "(", "", ")", "").Replace(term)
		key, values, hasValues := strings.Cut(term, "=")
		return fmt.Sprint(key, hasValues, slices.Sorted(strings.SplitSeq(values, ",")))
	})
}

// probe gives the answers to a request in their order, and the last one repeats. It is nil where there is none.
func (r *recording) probe(request Request) (answer Object) {
	for at, probe := range r.file.Objects("probes") {
		if isRecorded(probe.Object("request"), request) {
			if answer = probe; !r.usedProbes[at] {
				r.usedProbes[at] = true
				break
			}
		}
	}
	return answer
}

func (r *recording) missProbe(request Request) error {
	var place any
	switch e := request.Exchange.(type) {
	case HTTP:
		place = e.URL
	case TCP:
		place = e.Host
	case Exec:
		place = e.Pod
	case Extension:
		place = e.Name
	}
	return r.miss(fmt.Sprintf("send this probe (%v). Give its reply with Answer", place))
}

func (r *recording) miss(what string) error {
	if r.missed == nil {
		r.missed = &HostError{Reason: "NotRecorded", Message: "the recorded pass did not " + what}
	}
	return r.missed
}

// takeMissed may be called on nil.
func (r *recording) takeMissed() (missed error) {
	if r != nil {
		missed, r.missed = r.missed, nil
	}
	return missed
}

// restore gives a child the state that the host saw, if Desire asks for what it did then. Only once.
func (r *recording) restore(changes []*Change, children []encodedChild) {
	desired, diff := r.file.Objects("result", "desired"), r.file.Objects("result", "diff")
	delete(r.file, "result")
	for i, child := range children {
		body := parseValue(child.body)
		at := slices.IndexFunc(desired, func(then Object) bool { return reflect.DeepEqual(then["body"], body) })
		if at < 0 || at >= len(diff) {
			continue
		}
		change, then := changes[i], diff[at]
		change.State = State(strings.Replace(then.Text("state"), "inSync", string(InSync), 1))
		change.Outdated, change.Owner, change.Err = then.Bool("outdated"), then.Text("whose"), recordedError(then)
		change.Drift = each(then.Objects("drift"), func(d Object) Drift {
			return Drift{d.Text("path"), d["desired"], d["actual"], d.Text("manager")}
		})
	}
}

// isRecorded lets headers and options differ, since a fix often changes a timeout.
func isRecorded(then Object, request Request) bool {
	switch e := request.Exchange.(type) {
	case HTTP:
		return then.Text("http", "method") == cmp.Or(e.Method, "GET") && then.Text("http", "url") == e.URL &&
			bytes.Equal(recordedBytes(then, "http", "body"), e.Body)
	case TCP:
		return then.Text("tcp", "host") == e.Host && then.Int("tcp", "port") == int64(e.Port) &&
			bytes.Equal(recordedBytes(then, "tcp", "send"), e.Send)
	case Exec:
		return recordedRef(then.Object("exec", "pod")) == e.Pod && then.Text("exec", "container") == e.Container &&
			encode(then.Get("exec", "command")) == encode(e.Command) && bytes.Equal(recordedBytes(then, "exec", "stdin"), e.Stdin)
	}
	return false
}

func recordedRef(o Object) Ref {
	return Ref{o.Text("apiVersion"), o.Text("kind"), o.Text("namespace"), o.Text("name")}
}

func recordedBytes(holder Object, path ...string) []byte {
	if coded := holder.Object(path...); coded != nil {
		decoded, _ := base64.StdEncoding.DecodeString(coded.Text("base64"))
		return decoded
	}
	return []byte(holder.Text(path...))
}

func recordedReply(holder Object) *Reply {
	reply := holder.Object("reply")
	if reply == nil {
		return nil
	}
	headers := each(reply.Objects("headers"), func(h Object) Header { return Header{h.Text("name"), h.Text("value")} })
	return &Reply{int(reply.Int("code")), headers, recordedBytes(reply, "body"), recordedBytes(reply, "errorOutput")}
}

func recordedError(holder Object) error {
	if e := holder.Object("error"); e != nil {
		return &HostError{e.Text("reason"), e.Text("message"), e.Bool("maybeApplied")}
	}
	return nil
}
