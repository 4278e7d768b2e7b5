// The longer cases.

package main

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	everyday "math/rand"
	"time"

	"homeostat"
	"homeostat/kinds"
)

var future = homeostat.Extension{Name: "future", Arguments: object{"a": 1}}

func observe(pass *homeostat.Pass) (object, error) {
	pass.Logf(homeostat.LevelDebug, "debug line")
	pass.Logf(homeostat.LevelInfo, "info line")
	pass.Logf(homeostat.LevelWarn, "warn line")
	pass.Logf(homeostat.LevelError, "error line")

	config := defaults
	errConfig := pass.Config(&config)
	found, errFound := homeostat.Get[object](pass, pass.Ref(kinds.ConfigMap, "present"))
	absent, errAbsent := homeostat.Get[object](pass, pass.Ref(kinds.ConfigMap, "absent"))
	_, refused := homeostat.Get[object](pass, token)
	query := homeostat.Query{Kind: kinds.ConfigMap, Namespace: pass.Namespace(), Labels: "app=a"}
	listed, errListed := homeostat.Find[object](pass, query)
	everywhere, errEverywhere := homeostat.Find[object](pass, homeostat.Query{Kind: kinds.Secret})
	children, errChildren := homeostat.Children[object](pass, kinds.ConfigMap)

	name := func(o object) any { return o.Ref().Name }
	return object{
		"greeting":   config.Greeting,
		"found":      found,
		"absent":     absent,
		"refused":    reportError(refused),
		"listed":     each(listed, name),
		"everywhere": each(everywhere, name),
		"children":   each(children, name),
		"outcomes":   each(pass.LastOutcomes(), reportOutcome),
		"nowMs":      pass.Now().UnixMilli(),
		"random":     hex.EncodeToString(pass.RandomBytes(8)),
	}, errors.Join(errConfig, errFound, errAbsent, errListed, errEverywhere, errChildren)
}

func probe(pass *homeostat.Pass) []any {
	bytes := []byte{0x00, 0xff}
	headers := []homeostat.Header{{Name: "x-trial", Value: "1"}}
	requests := []homeostat.Request{
		{
			Exchange:    homeostat.HTTP{Method: "POST", URL: "http://web.ns.svc/ask", Headers: headers, Body: bytes},
			Timeout:     1500 * time.Millisecond,
			Expect:      []int{200, 404},
			Credentials: &homeostat.Credentials{Secret: "token", As: homeostat.Bearer()},
		},
		{
			Exchange: homeostat.TCP{Host: "10.0.0.1", Port: 6379, Send: []byte("PING")},
			Until:    homeostat.Until{Text: "\r\n"},
			TLS:      &homeostat.TLS{CA: "token"},
		},
		{Exchange: homeostat.Exec{Pod: pass.Ref(kinds.Pod, "p"), Container: "main", Command: []string{"cat", "-"}, Stdin: bytes}},
		{Exchange: future},
	}
	return each(requests, func(request homeostat.Request) any {
		reply, err := pass.Probe(request)
		if err != nil {
			return reportError(err)
		}
		return reportReply(&reply)
	})
}

func actions(pass *homeostat.Pass) homeostat.Plan {
	configMap := func(name string) homeostat.Ref { return pass.Ref(kinds.ConfigMap, name) }
	pod := pass.Ref(kinds.Pod, "p")
	labels := object{"metadata": object{"labels": object{"a": "b"}}}
	noMessage := object{"status": object{"message": nil}}
	removal := []object{{"op": "remove", "path": "/metadata/labels/a"}}
	put := homeostat.HTTP{Method: "PUT", URL: "https://api.example.com/v1", Body: []byte("on")}

	plan := homeostat.Plan{
		Conditions: []homeostat.Condition{homeostat.NewCondition("Tried", true, "Done", "all steps")},
		AgainIn:    90 * time.Second,
		Finished:   true,
	}
	first := plan.Add(homeostat.Step{Action: homeostat.Apply(configMap("a")), Label: "first"})
	second := plan.Add(homeostat.Step{Action: homeostat.Adopt(configMap("b")), After: []int{first}})
	plan.Steps = append(plan.Steps, []homeostat.Step{
		{Action: homeostat.Release(configMap("c")), After: []int{first, second}},
		{Action: homeostat.Delete(configMap("d")), IfUnchanged: true, Propagation: homeostat.Foreground},
		{Action: homeostat.Evict(pod), GracePeriodSeconds: new(5)},
		{Action: homeostat.Patch{Target: pod, Format: homeostat.ApplyPatch, Body: labels}},
		{Action: homeostat.Patch{Target: pod, Format: homeostat.MergePatch, Subresource: "status", Body: noMessage}},
		{Action: homeostat.Patch{Target: pod, Format: homeostat.StrategicPatch, Body: labels}},
		{Action: homeostat.Patch{Target: pod, Format: homeostat.JSONPatch, Body: removal}},
		{Action: homeostat.Call{Exchange: put}, Label: "call"},
		{Action: homeostat.Emit{Reason: "Tried", Message: "normal"}},
		{Action: homeostat.Emit{Warning: true, Reason: "Tried", Message: "warning"}},
		{Action: future},
	}...)
	return plan
}

func chance() object {
	secure, id := make([]byte, 16), make([]byte, 16)
	rand.Read(secure)
	rand.Read(id)
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80
	return object{
		"random":  fmt.Sprint(everyday.Int63()),
		"secure":  hex.EncodeToString(secure),
		"uuid":    fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:]),
		"clockMs": time.Now().UnixMilli(),
	}
}
