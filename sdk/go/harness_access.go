//go:build !wasip1

// What the manifest lets a pass touch in the harness.

package homeostat

import (
	"fmt"
	"slices"
)

func denied(verb string, what any) error {
	return &HostError{Reason: "Denied", Message: fmt.Sprintf("the plugin's manifest does not ask to %s %s", verb, what)}
}

func described(target Ref) string {
	text := target.kind().String()
	if target.Name != "" {
		text += " named " + target.Name
	}
	if target.Namespace != "" {
		text += " in the namespace " + target.Namespace
	}
	return text
}

// reaches says whether an entry of the manifest covers target, in which an empty part stands for whichever it does.
func (w *world) reaches(target Ref, entry Reads) bool {
	isThere := target.Namespace == "" || target.Namespace == w.home ||
		slices.Contains(entry.Namespaces, target.Namespace) || slices.Contains(entry.Namespaces, "*")
	isNamed := target.Name == "" || len(entry.Names) == 0 || slices.Contains(entry.Names, target.Name)
	return target.Is(entry.Kind) && isThere && isNamed
}

func (w *world) ownsEntry(of Ref) (Owns, error) {
	for _, owns := range w.owns {
		if of.Is(owns.Kind) {
			return owns, nil
		}
	}
	return Owns{}, denied("own", of.kind())
}

// changeable has the manifest's Changes, and those that come with being the controller of one of its own CRDs.
func (w *world) changeable() []Changes {
	entries := slices.Clone(w.plugin.Changes)
	for _, controller := range w.plugin.Controllers {
		parent := controller.declared().parent
		if slices.ContainsFunc(w.plugin.CRDs, func(c CRD) bool { return parent.Ref("", "").Is(c.Kind) }) {
			entries = append(entries, Changes{Kind: parent, Verbs: []string{"patch", "delete"}})
		}
	}
	return entries
}

func (c Changes) reads() Reads {
	return Reads{c.Kind, c.Namespaces, c.Names}
}

func (w *world) readable() []Reads {
	return slices.Concat(w.plugin.Reads, each(w.changeable(), Changes.reads))
}

// reads says whether a pass sees target even if it is no child.
func (w *world) reads(target Ref) bool {
	return slices.ContainsFunc(w.readable(), func(entry Reads) bool { return w.reaches(target, entry) })
}

// mayLook lets a pass look for any object of a kind that it owns, though it may find only its children.
func (w *world) mayLook(target Ref) error {
	if _, err := w.ownsEntry(target); err == nil || w.reads(target) {
		return nil
	}
	return denied("read", described(target))
}

func (w *world) may(verb string, target Ref) error {
	allows := func(c Changes) bool { return slices.Contains(c.Verbs, verb) && w.reaches(target, c.reads()) }
	isParent := verb == "patch" && target == w.harness.Parent.Ref()
	if isParent || w.harness.store[target].isChildOf(w.controller) || slices.ContainsFunc(w.changeable(), allows) {
		return nil
	}
	return denied(verb, described(target))
}
