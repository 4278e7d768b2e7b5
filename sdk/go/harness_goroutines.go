//go:build !wasip1

// Which pass a goroutine belongs to, in a test binary that may run many at once beside code of its own.
//
// Profiler labels are the one thing that a goroutine inherits from the one that starts it.

package homeostat

import (
	"context"
	"runtime/pprof"
	"sync"
	"unsafe"
)

// The runtime promises to keep these two.
//
//go:linkname goroutineLabels runtime/pprof.runtime_getProfLabel
func goroutineLabels() unsafe.Pointer

//go:linkname setGoroutineLabels runtime/pprof.runtime_setProfLabel
func setGoroutineLabels(labels unsafe.Pointer)

// passes holds each *Pass under the address of its labels.
var passes sync.Map

func currentPass() *Pass {
	found, _ := passes.Load(goroutineLabels())
	pass, _ := found.(*Pass)
	return pass
}

// enter makes pass that of this goroutine and of those that it starts, until leave.
func (s *session) enter(pass *Pass) (leave func()) {
	leave = leavePass()
	pprof.SetGoroutineLabels(pprof.WithLabels(context.Background(), pprof.Labels("homeostat", "pass")))
	s.labels = append(s.labels, goroutineLabels())
	passes.Store(goroutineLabels(), pass)
	return leave
}

// leavePass takes this goroutine out of its pass, until resume.
func leavePass() (resume func()) {
	labels := goroutineLabels()
	setGoroutineLabels(nil)
	return func() { setGoroutineLabels(labels) }
}

// endPasses lets go of the session. A goroutine that is left over is refused, and does not reach the real network.
func (s *session) endPasses() {
	for _, labels := range s.labels {
		passes.Store(labels, endedPass)
	}
}

var endedPass = &Pass{host: &session{harness: &Harness{}}}
