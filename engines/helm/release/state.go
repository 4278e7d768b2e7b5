// What a release remembers, in a child Secret: its revision, the hooks that are due, and its random values.

package release

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"time"

	"homeostat"
	"homeostat-engines/helm/render"
	"homeostat-engines/helm/stable"
	"homeostat/kinds"
)

const (
	stateVersion = 1
	stateKey     = "state"
)

// The host hides any 12 bytes of a Secret in messages, so no text here is one that a message should show.
type state struct {
	V        int `json:"v"`
	Revision int `json:"revision"`
	// Inputs is the digest of the revision's chart and values.
	Inputs string `json:"inputs"`
	// Pre and Post are the operations whose hooks have yet to finish.
	Pre  operation `json:"pre,omitempty"`
	Post operation `json:"post,omitempty"`
	// Stale has the UIDs of the hooks that were there when the current ones became due.
	Stale    []string `json:"stale,omitempty"`
	Deleting bool     `json:"deleting,omitempty"`
	// Recovering is true until the random values that the children already had are recorded.
	Recovering bool     `json:"recovering,omitempty"`
	Adoption   adoption `json:"adoption,omitempty"`
	// Inherited has the digests of the names of the hooks that Helm has left, until they are children.
	Inherited []string      `json:"inherited,omitempty"`
	Now       time.Time     `json:"now"`
	Random    stable.Record `json:"random,omitzero"`
}

// An adoption is empty for a release that Helm never had.
type adoption string

const (
	adopting adoption = "begun"
	adopted  adoption = "done"
)

type operation string

const (
	install   operation = "install"
	upgrade   operation = "upgrade"
	uninstall operation = "delete"
)

// event names the hooks that are due, or is empty.
func (s *state) event() string {
	switch {
	case s.Pre != "":
		return "pre-" + string(s.Pre)
	case s.Post != "":
		return "post-" + string(s.Post)
	}
	return ""
}

// revise starts on a new chart or new values.
func (s *state) revise(inputs string) {
	s.Inputs = inputs
	// Until its first hooks have finished, nothing of a revision is written, so this one takes its place.
	if s.Pre == "" {
		s.Revision, s.Pre = s.Revision+1, upgrade
		s.Post = cmp.Or(s.Post, upgrade)
	}
}

func (r *release) stateRef() homeostat.Ref {
	return r.pass.Ref(kinds.Secret, "homeostat."+r.project.Name+"."+r.parent.Name)
}

// loadState reads only a child, so that nobody can choose a release's passwords by making the Secret first.
func (r *release) loadState() (err error) {
	if r.stored, err = r.child(r.stateRef()); r.stored == nil {
		return err
	}
	text, _ := base64.StdEncoding.DecodeString(r.stored.Text("data", stateKey))
	if err := render.DecodeJSON(text, &r.state); r.state.V > stateVersion {
		return homeostat.Invalid("%s is in format %d, which needs a later homeostat", r.stateRef(), r.state.V)
	} else if err != nil || r.state.V < 1 {
		return homeostat.Invalid("%s is damaged. Restore it, or delete it to have its values read from the children", r.stateRef())
	}
	return nil
}

func (r *release) stateChild() (homeostat.Child, error) {
	text, err := json.Marshal(r.state)
	if err != nil {
		return homeostat.Child{}, fmt.Errorf("cannot store the release's state: %w", err)
	}
	options := homeostat.ChildOptions{Disposable: new(false)}
	body := homeostat.Object{"data": map[string][]byte{stateKey: text}}
	return homeostat.Child{Kind: kinds.Secret, Name: r.stateRef().Name, Body: body, Options: options}, nil
}
