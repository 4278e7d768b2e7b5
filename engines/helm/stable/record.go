// Package stable makes a chart's random values the same in every render.
//
// A value is known by the fields that it ends up in, since a call's position in the templates changes with every edit
// of the chart or the values. A field that hides its random value, as a hash of one does, is pinned as a whole.
package stable

import (
	"errors"
	"time"

	"homeostat-engines/helm/render"
)

// A Record holds the random values of one release. It is stored as JSON, with digests in place of names.
type Record struct {
	// Output is the digest of what the chart renders with these values. It is empty while that is unknown.
	Output string  `json:"output,omitempty"`
	Draws  []*Draw `json:"draws,omitempty"`
	// Pins are keyed by field.
	Pins map[string]Pin `json:"pins,omitempty"`
}

// A Draw is the result of one call.
type Draw struct {
	// Call is empty for a value that the chart does not use now. It is kept for when its field comes back.
	Call   string   `json:"call,omitempty"`
	Places []string `json:"places,omitempty"`
	// Inputs is empty for a value that was found in the cluster, until a call has taken it.
	Inputs string       `json:"inputs,omitempty"`
	Value  render.Value `json:"value,omitzero"`
	// RenewAt is set for a certificate.
	RenewAt time.Time `json:"renewAt,omitzero"`
}

// Earlier gives the objects that were there before the record, for those that the chart renders.
type Earlier struct {
	Objects func(rendered []render.Object) ([]render.Object, error)
	// SameInputs says that they come from this chart and these values, so that each field is to keep its value.
	SameInputs bool
}

// Render renders the chart with the recorded values, and records new ones. Earlier may be nil.
//
// A key takes so long to make that one call makes at most one. Until the result is complete, the objects hold
// stand-ins and must not be written.
func (r *Record) Render(renderer *render.Renderer, now time.Time, earlier *Earlier) (objects []render.Object, complete bool, err error) {
	if earlier == nil {
		r.expire(now)
		if objects, isCurrent := r.replay(renderer); isCurrent {
			r.applyPins(objects, renderer.Namespace)
			return objects, true, nil
		}
	}
	r.Output = ""
	probe, err := runProbe(renderer)
	if err != nil {
		return nil, false, err
	}
	keepsAll := earlier != nil && earlier.SameInputs
	var before fields
	if keepsAll || earlier != nil && len(probe.calls) > 0 {
		found, err := earlier.Objects(probe.objects)
		if err != nil {
			return nil, false, err
		}
		before = fieldsOf(found, renderer.Namespace)
	}
	r.match(probe, before, keepsAll)
	if len(probe.calls) == 0 && len(r.Pins) == 0 && !keepsAll {
		return probe.objects, true, nil
	}

	generator := generator{record: r, now: now, drawn: map[string]render.Value{}}
	if objects, err = renderer.Render(generator.draw); err != nil || generator.incomplete {
		return objects, false, err
	}
	if err := r.pin(renderer, probe, objects, before, keepsAll); err != nil {
		return nil, false, err
	}
	r.Output = digestOf(objects)
	r.applyPins(objects, renderer.Namespace)
	return objects, true, nil
}

// replay is the one render of a pass at rest. It tells whether the record is still that of this chart and these values.
func (r *Record) replay(renderer *render.Renderer) (objects []render.Object, isCurrent bool) {
	if r.Output == "" {
		return nil, false
	}
	objects, err := renderer.Render(func(call render.Call) (render.Value, error) {
		if draw := r.drawFor(call); draw != nil && draw.answers(call) {
			return draw.Value, nil
		}
		return render.Value{}, errNotRecorded
	})
	return objects, err == nil && digestOf(objects) == r.Output
}

var errNotRecorded = errors.New("the call is not recorded")

func (r *Record) drawFor(call render.Call) *Draw {
	id := render.Digest(call.ID)
	for _, draw := range r.Draws {
		if draw.Call == id {
			return draw
		}
	}
	return nil
}

// answers ignores lengths: a longer password for new releases must not change an old one's.
func (d *Draw) answers(call render.Call) bool {
	return d.Inputs == inputsOf(call)
}

func inputsOf(call render.Call) string {
	if call.Class == render.Number {
		return render.Digest(call.Class, call.Sizes)
	}
	return render.Digest(call.Class, call.Inputs)
}

func digestOf(objects []render.Object) string {
	digests := make([]string, len(objects))
	for at, object := range objects {
		digests[at] = object.Digest
	}
	return render.Digest(digests)
}

// NextRenewal returns when a certificate is next due, or the zero time.
func (r *Record) NextRenewal() (next time.Time) {
	for _, draw := range r.Draws {
		if draw.Call != "" && !draw.RenewAt.IsZero() && (next.IsZero() || draw.RenewAt.Before(next)) {
			next = draw.RenewAt
		}
	}
	return next
}

func (r *Record) expire(now time.Time) {
	for _, draw := range r.Draws {
		if !draw.RenewAt.IsZero() && !now.Before(draw.RenewAt) {
			draw.forget()
		}
	}
}

func (d *Draw) forget() {
	*d = Draw{Call: d.Call, Places: d.Places}
}
