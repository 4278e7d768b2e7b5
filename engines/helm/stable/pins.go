// Keeps the fields whose value cannot be traced back to a call.

package stable

import (
	"strconv"
	"strings"

	"homeostat-engines/helm/render"
)

// A Pin is the value of a field, for as long as all else that goes into the field stays the same.
type Pin struct {
	// Recipe is the digest of the field with a constant in place of each random value that shows nowhere.
	Recipe string `json:"recipe"`
	Value  any    `json:"value"`
}

// pin brings the pins up to date with objects. With keepsAll, each field that earlier has is to have that value.
func (r *Record) pin(renderer *render.Renderer, p *probe, objects []render.Object, earlier fields, keepsAll bool) error {
	withConstants, err := renderer.Render(func(call render.Call) (render.Value, error) {
		probed, draw := p.byID[call.ID], r.drawFor(call)
		isTraced := probed != nil && len(probed.places) > 0
		if draw != nil && (isTraced || call.Class == render.Certificate || call.Class == render.PrivateKey) {
			return draw.Value, nil
		}
		return constant(call)
	})
	if err != nil {
		return err
	}
	if r.Pins == nil {
		r.Pins = map[string]Pin{}
	}
	recipes := fieldsOf(withConstants, renderer.Namespace)
	for name, field := range fieldsOf(objects, renderer.Namespace) {
		recipe, isComparable := recipes[name]
		if !isComparable {
			continue
		}
		key, pin := render.Digest(name), Pin{render.Digest(recipe.value), field.value}
		before, existed := earlier[name]
		isRandom := recipe.value != field.value
		switch {
		case existed && before.value != field.value && (isRandom || keepsAll):
			r.Pins[key] = Pin{pin.Recipe, before.value}
		case r.Pins[key].Recipe == pin.Recipe && !keepsAll:
		case isRandom:
			r.Pins[key] = pin
		default:
			delete(r.Pins, key)
		}
	}
	return nil
}

// constant has the length of a real value, since charts check that.
func constant(call render.Call) (render.Value, error) {
	switch call.Class {
	case render.Random:
		value, err := call.Generate()
		return render.Value{Text: strings.Repeat("x", len(value.Text))}, err
	case render.Number:
		return render.Value{Text: strconv.Itoa(call.Sizes[1])}, nil
	}
	return render.Value{Text: inputsOf(call)}, nil
}

func (r *Record) applyPins(objects []render.Object, home string) {
	if len(r.Pins) == 0 {
		return
	}
	for name, field := range fieldsOf(objects, home) {
		if pin, found := r.Pins[render.Digest(name)]; found {
			field.set(pin.Value)
		}
	}
}
