//go:build !wasip1

// One call to the server, in which it runs the plugin's code and that code asks it questions.

package homeostat

import (
	"cmp"
	"encoding/hex"
	"errors"
	"sync"
	"time"
	"unsafe"
)

type session struct {
	harness *Harness
	plugin  Plugin
	server  *server // nil once the call has ended
	// talking is unlocked only while the plugin's code runs, which may read from several goroutines.
	talking, logging sync.Mutex

	halfway *desired
	plan    Plan
	// failure is the plugin's own, actionFailure the first of an action, and answerPanic that of the test's Answer.
	failure, actionFailure, answerPanic *Failure
	// labels mark the goroutines of the session's passes.
	labels []unsafe.Pointer
}

// run returns the server's result. Its error is a [Failure].
func (s *session) run(call Object) (Object, error) {
	s.talking.Lock()
	defer s.talking.Unlock()
	defer s.endPasses()
	server, err := takeServer()
	var end Object
	if s.server = server; err == nil {
		// The plugin's code may end the goroutine, as t.Fatal does, and leave the call open.
		defer func() {
			if s.server = nil; end == nil {
				server.stop()
			} else {
				server.release()
			}
		}()
		end, err = server.call(call, s.serve)
	}
	result := end.Object("ok")
	switch refusal := end.Object("error"); {
	case err != nil:
		s.harness.t.Fatalf("%v", err)
		return nil, &Failure{Reason: "Error", Message: err.Error()}
	case refusal != nil:
		return nil, &Failure{Reason: refusal.Text("reason"), Message: refusal.Text("message")}
	case s.answerPanic != nil || s.actionFailure != nil || result.Bool("failure", "byPlugin"):
		return result, cmp.Or(s.answerPanic, s.actionFailure, s.failure)
	case result["failure"] != nil:
		return result, &Failure{Reason: result.Text("failure", "reason"), Message: result.Text("failure", "message")}
	}
	return result, nil
}

func (s *session) serve(call Object) (reply Object) {
	if call["call"] == "send" {
		return s.send(Request(s.plan.Steps[call.Int("step")].Action.(Call)))
	}
	s.talking.Unlock()
	defer s.talking.Lock()
	s.failure = attempt(func() error {
		value, err := s.runPlugin(call)
		// Encoding may panic, which it must do here.
		reply = plain(Object{"ok": value})
		return err
	})
	if s.failure != nil {
		if call["call"] == "act" {
			s.actionFailure = cmp.Or(s.actionFailure, s.failure)
		}
		return Object{"error": failureJSON(s.failure)}
	}
	return reply
}

func (s *session) runPlugin(call Object) (_ any, err error) {
	switch call["call"] {
	case "desire":
		pass := &Pass{host: s, phase: Phase(call.Text("phase")), parentJSON: encode(call["parent"])}
		defer s.enter(pass)()
		if s.halfway, err = desire(s.plugin, call.Text("controller"), pass); err != nil {
			return nil, err
		}
		return listOf(s.halfway.children, func(c encodedChild) Object { return Object{"body": parse(c.body), "options": c.options} }), nil
	case "reconcile":
		defer s.enter(s.halfway.pass)()
		if s.plan, err = s.halfway.reconcile(s.harness.withForced(each(call.Objects("diff"), changeFrom))); err != nil {
			return nil, err
		}
		return planJSON(s.plan), nil
	case "act":
		pass := newActionPass(s, call.Object("context"))
		defer s.enter(pass)()
		return s.plugin.act(pass, call.Text("name"), call.Object("context"))
	case "admit":
		defer s.enter(&Pass{host: s})()
		result, err := s.plugin.admit(s, call.Text("webhook"), call.Object("request"))
		return Object{"denial": result.Denial, "warnings": result.Warnings, "patch": result.patch}.sparse(), err
	default:
		return s.plugin.convert(call.Object("object"), call.Text("apiVersion"))
	}
}

func (s *session) send(request Request) Object {
	if s.harness.Answer == nil {
		return Object{"ok": nil}
	}
	// Answer is the test's code, and may ask a server of its own.
	defer leavePass()()
	var reply Reply
	var err error
	panicked := attempt(func() error { reply, err = s.harness.Answer(request); return nil })
	if panicked != nil {
		s.answerPanic, err = panicked, panicked
	}
	if err != nil {
		return Object{"error": errorJSON(err)}
	}
	return Object{"ok": replyJSON(reply)}
}

// ask returns the message that holds the answer, under "ok". Only for a probe does the server call back.
func (s *session) ask(call Object, probe Request) (Object, error) {
	s.talking.Lock()
	defer s.talking.Unlock()
	if s.server == nil {
		return nil, errors.New("the pass has ended")
	}
	end, err := s.server.call(call, func(Object) Object { return s.send(probe) })
	return end, cmp.Or(err, errorFrom(end))
}

func (s *session) askForObjects(call Object) ([]string, error) {
	end, err := s.ask(call, Request{})
	return each(end.Objects("ok"), func(o Object) string { return encode(o) }), err
}

func (s *session) get(target Ref) (string, error) {
	end, err := s.ask(Object{"call": "get", "target": refJSON(target)}, Request{})
	if end["ok"] == nil {
		return "", err
	}
	return encode(end["ok"]), nil
}

func (s *session) find(query Query) ([]string, error) {
	return s.askForObjects(query.Kind.entry(Object{"call": "find", "namespace": query.Namespace, "labels": query.Labels}))
}

func (s *session) children(kind Kind) ([]string, error) {
	return s.askForObjects(kind.entry(Object{"call": "children"}))
}

func (s *session) probe(request Request) (Reply, error) {
	end, err := s.ask(Object{"call": "probe", "request": requestJSON(request)}, request)
	return *cmp.Or(replyFrom(end.Object("ok")), &Reply{}), err
}

func (s *session) lastOutcomes() []Outcome {
	end, _ := s.ask(Object{"call": "outcomes"}, Request{})
	return each(end.Objects("ok"), func(o Object) Outcome { return Outcome{o.Text("label"), replyFrom(o.Object("reply")), errorFrom(o)} })
}

func (s *session) randomBytes(count uint32) []byte {
	end, err := s.ask(Object{"call": "random", "count": count}, Request{})
	if err != nil {
		panic(err)
	}
	bytes, _ := hex.DecodeString(end.Text("ok"))
	return bytes
}

func (s *session) config() string { return encode(s.harness.Config) }
func (s *session) now() time.Time { return s.harness.Now }

func (s *session) log(level Level, message string) {
	s.logging.Lock()
	defer s.logging.Unlock()
	s.harness.Log = append(s.harness.Log, LogLine{level, message})
}
