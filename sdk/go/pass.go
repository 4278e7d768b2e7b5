// What one pass may look at.

package homeostat

import (
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"time"
)

// host is the other side of the contract: the real host in a component, and the harness in a test.
type host interface {
	config() string
	// get returns no text for an object that does not exist.
	get(Ref) (string, error)
	find(Query) ([]string, error)
	children(Kind) ([]string, error)
	probe(Request) (Reply, error)
	lastOutcomes() []Outcome
	now() time.Time
	randomBytes(count uint32) []byte
	log(Level, string)
}

// A Pass is one look at one parent. What it reads, or looks for and misses, starts a new pass when it changes.
// Its errors are [HostError]s.
type Pass struct {
	host       host
	phase      Phase
	parentJSON string
	parent     *Ref
	parsing    sync.Once
	streams    atomic.Uint32
	results    struct {
		sync.Mutex
		read []string // by their labels
	}
}

// CurrentPass returns the pass, or that of the action, on whose behalf this goroutine runs, or nil.
// It is for a transport that a library calls. Other code is given its pass.
func CurrentPass() *Pass {
	return currentPass()
}

// A Phase says whether the parent is in use or on its way out.
// A controller sees Deleting and Deselected only if it asks to finalize.
type Phase string

// The values of [Phase].
const (
	Active     Phase = "active"
	Deleting   Phase = "deleting"
	Deselected Phase = "deselected" // the parent no longer matches the controller's selector
)

// A Level says how much a line of the log matters.
type Level uint8

// The values of [Level].
const (
	LevelDebug Level = iota
	LevelInfo
	LevelWarn
	LevelError
)

// A Query says which objects [Find] looks for.
type Query struct {
	Kind Kind
	// Namespace is often [Pass.Namespace]. Empty means every one that the manifest and the grant allow.
	Namespace string
	// Labels is in kubectl -l syntax, which [LabelSelector.Text] gives.
	Labels string
}

// Phase says whether the parent is in use or on its way out.
func (p *Pass) Phase() Phase {
	return p.phase
}

// Parent names the parent, as the target of a step.
func (p *Pass) Parent() Ref {
	p.parsing.Do(func() {
		if p.parent == nil {
			p.parent = new(parse(p.parentJSON).Ref())
		}
	})
	return *p.parent
}

// Namespace returns the parent's namespace. A Namespace is its own.
func (p *Pass) Namespace() string {
	return p.Parent().home()
}

// Ref names an object beside the parent, or a cluster-scoped one.
func (p *Pass) Ref(kind Kind, name string) Ref {
	return kind.Ref(p.Namespace(), name)
}

// Config decodes the administrator's config over what into holds, and skips the keys that it has no field for.
func (p *Pass) Config(into any) error {
	if err := decode(p.host.config(), into); err != nil {
		return Invalid("config: %s", err)
	}
	return nil
}

// Get returns an object as any type that fits it, or nil if there is none.
// It is never older than this parent's last write.
func Get[T any](pass *Pass, target Ref) (*T, error) {
	text, err := pass.host.get(target)
	if text == "" || err != nil {
		return nil, err
	}
	object := new(T)
	if err := decodeObject(text, object); err != nil {
		return nil, err
	}
	return object, nil
}

// Find returns objects as any type that fits them, sorted by namespace and name.
func Find[T any](pass *Pass, query Query) ([]T, error) {
	query.Namespace = query.Kind.Ref(query.Namespace, "").Namespace
	return decodeAll[T](pass.host.find(query))
}

// Children returns the parent's children of one kind as they are now, sorted.
func Children[T any](pass *Pass, kind Kind) ([]T, error) {
	return decodeAll[T](pass.host.children(kind))
}

func decodeAll[T any](texts []string, err error) ([]T, error) {
	if err != nil {
		return nil, err
	}
	objects := make([]T, len(texts))
	for i, text := range texts {
		if err := decodeObject(text, &objects[i]); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

// Probe asks the outside world a question. It must change nothing, since previews send it too.
// In an action it may also send what the plugin's Calls allow.
func (p *Pass) Probe(request Request) (Reply, error) {
	return p.host.probe(request)
}

// LastOutcomes tells what became of the labelled steps of this parent's previous plan.
// The stored results follow, which outlast a restart of the host. Read an action's with [Result].
func (p *Pass) LastOutcomes() []Outcome {
	return p.host.lastOutcomes()
}

// Now returns the time, which stands still within a pass.
// In a component it equals time.Now. Under go test it is the harness's clock, and time.Now is not.
func (p *Pass) Now() time.Time {
	return p.host.now()
}

// RandomBytes returns bytes that are fit for keys, and different in every pass.
// In a component crypto/rand is as good. Under go test these are the same in every run.
func (p *Pass) RandomBytes(count int) []byte {
	if count < 0 || int64(count) > math.MaxUint32 {
		panic(fmt.Sprintf("cannot draw %d random bytes", count))
	}
	return p.host.randomBytes(uint32(count))
}

// Logf writes a line to the host's log. So do fmt.Println and the packages log and log/slog.
func (p *Pass) Logf(level Level, format string, args ...any) {
	p.host.log(level, fmt.Sprintf(format, args...))
}
