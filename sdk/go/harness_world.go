//go:build !wasip1

// What a pass sees in the harness.

package homeostat

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A world is the host of one pass.
type world struct {
	harness    *Harness
	plugin     Plugin
	controller string
	home       string // the parent's namespace, if it has one
	owns       []Owns
	wanted     []*wanted
}

// newWorld also makes the parent what the API server would have stored.
func newWorld(h *Harness) (*world, error) {
	w := &world{harness: h}
	var err error
	if w.plugin, err = h.source.load(w.config); err != nil {
		return nil, err
	}
	manifest, err := w.plugin.Manifest()
	if err != nil {
		return nil, err
	}
	written := h.Parent.Text("kind")
	at := slices.IndexFunc(w.plugin.Controllers, func(c AnyController) bool {
		d := c.declared()
		return (h.Controller == "" || d.name == h.Controller) && (written == "" || d.parent.Kind == written)
	})
	if at < 0 {
		message := fmt.Sprintf("the plugin has no controller %q for the kind %q", h.Controller, written)
		return nil, &Failure{Reason: "NoController", Message: message}
	}
	declared := w.plugin.Controllers[at].declared()
	w.controller, w.owns = declared.name, declared.owns

	h.Parent = plain(Child{Kind: declared.parent, Body: h.Parent}.object())
	h.place(h.Parent, declared.parent)
	w.home = h.Parent.Ref().home()
	for i, crd := range manifest.Objects("crds") {
		if h.Parent.Ref().Is(w.plugin.CRDs[i].Kind) {
			fillDefaults(h.Parent, crd.Objects("spec", "versions")[0].Object("schema", "openAPIV3Schema"))
		}
	}
	return w, nil
}

// fillDefaults does to decoded JSON what the API server does.
func fillDefaults(value any, schema Object) {
	if items, isList := value.([]any); isList {
		for _, item := range items {
			fillDefaults(item, schema.Object("items"))
		}
	}
	object := asObject(value)
	if object == nil {
		return
	}
	for name := range schema.Object("properties") {
		if fallback := schema.Get("properties", name, "default"); fallback != nil && object[name] == nil {
			object[name] = parseValue(encode(fallback))
		}
		fillDefaults(object[name], schema.Object("properties", name))
	}
	if values := schema.Object("additionalProperties"); values != nil {
		for _, item := range object {
			fillDefaults(item, values)
		}
	}
}

func (w *world) ownChildren(kind Kind) (objects []Object, err error) {
	for _, entry := range w.harness.store.sorted() {
		if entry.isChildOf(w.controller) && entry.applied.target.Is(kind) {
			objects = append(objects, entry.object)
		}
	}
	_, err = w.ownsEntry(kind.Ref("", ""))
	return objects, err
}

// visible lists the objects of a kind that get and find can see.
func (w *world) visible(kind Kind) []Object {
	all := append(w.harness.Objects(), w.harness.Parent)
	slices.SortFunc(all, func(a, b Object) int { return compareRefs(a.Ref(), b.Ref()) })
	return slices.DeleteFunc(all, func(o Object) bool {
		ref := o.Ref()
		return !ref.Is(kind) || !w.reads(ref) && !w.harness.store[ref].isChildOf(w.controller)
	})
}

func (w *world) config() string {
	return encode(w.harness.Config)
}

func (w *world) get(target Ref) (string, error) {
	if err := w.mayLook(target); err != nil {
		return "", err
	}
	for _, object := range w.visible(target.kind()) {
		if object.Ref() == target {
			return encode(object), nil
		}
	}
	// A recording has all the children.
	if r := w.harness.recording; r != nil && w.reads(target) {
		return "", r.checkGet(target)
	}
	return "", nil
}

func (w *world) find(query Query) (texts []string, err error) {
	sought := query.Kind.Ref(query.Namespace, "")
	if err := w.mayLook(sought); err != nil {
		return nil, err
	}
	if r := w.harness.recording; r != nil && w.reads(sought) {
		// To a plugin that asks for no other namespace, all of them are the parent's.
		narrowed := query
		if !slices.ContainsFunc(w.readable(), func(r Reads) bool { return sought.Is(r.Kind) && len(r.Namespaces) > 0 }) {
			narrowed.Namespace = cmp.Or(query.Namespace, w.home)
		}
		if err := r.checkFind(narrowed); err != nil {
			return nil, err
		}
	}
	for _, object := range w.visible(query.Kind) {
		isThere := query.Namespace == "" || object.Ref().Namespace == query.Namespace
		if isThere && selects(query.Labels, object.Object("metadata", "labels")) {
			texts = append(texts, encode(object))
		}
	}
	return texts, nil
}

func (w *world) children(kind Kind) ([]string, error) {
	objects, err := w.ownChildren(kind)
	return each(objects, func(o Object) string { return encode(o) }), err
}

func (w *world) probe(request Request) (Reply, error) {
	if len(w.plugin.Probes) == 0 {
		return Reply{}, denied("send", "probes")
	}
	if r := w.harness.recording; r != nil {
		if answer := r.probe(request); answer != nil {
			return *cmp.Or(recordedReply(answer), &Reply{}), recordedError(answer)
		}
		if w.harness.Answer == nil {
			return Reply{}, r.missProbe(request)
		}
	}
	return w.harness.answer(request)
}

func (w *world) lastOutcomes() []Outcome {
	return slices.Clone(w.harness.outcomes)
}

func (w *world) now() time.Time {
	return w.harness.Now
}

func (w *world) randomBytes(count uint32) []byte {
	bytes := make([]byte, count)
	w.harness.random.Read(bytes)
	return bytes
}

func (w *world) log(level Level, message string) {
	w.harness.Log = append(w.harness.Log, LogLine{level, message})
}

// selects applies a selector in kubectl -l syntax.
func selects(selector string, labels Object) bool {
	return !slices.ContainsFunc(termsOf(selector), func(term string) bool { return !termHolds(term, labels) })
}

func termsOf(selector string) (terms []string) {
	start, isInSet := 0, false
	for at, sign := range selector + "," {
		isInSet = sign == '(' || isInSet && sign != ')'
		if at == len(selector) || sign == ',' && !isInSet {
			if term := strings.TrimSpace(selector[start:at]); term != "" {
				terms = append(terms, term)
			}
			start = at + 1
		}
	}
	return terms
}

func termHolds(term string, labels Object) bool {
	is := func(key, value string) bool { return labels[strings.TrimSpace(key)] == strings.TrimSpace(value) }
	if head, set, found := strings.Cut(term, "("); found {
		key, operator, _ := strings.Cut(head, " ")
		values := strings.Split(strings.TrimSuffix(set, ")"), ",")
		return slices.ContainsFunc(values, func(v string) bool { return is(key, v) }) == (strings.TrimSpace(operator) == "in")
	}
	if key, value, found := strings.Cut(term, "!="); found {
		return !is(key, value)
	}
	if key, value, found := strings.Cut(term, "="); found {
		return is(key, strings.TrimPrefix(value, "="))
	}
	key, isNegated := strings.CutPrefix(term, "!")
	return (labels[strings.TrimSpace(key)] == nil) == isNegated
}
