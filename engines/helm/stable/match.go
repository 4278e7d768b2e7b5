// Decides which recorded value each call gets, after the chart or its values have changed.

package stable

import (
	"slices"

	"homeostat-engines/helm/render"
)

// match gives each call of the probe a draw, which is empty where a value has yet to be made.
// With overrides, what the earlier objects have goes before what is recorded.
func (r *Record) match(p *probe, earlier fields, overrides bool) {
	byPlace, inUse := map[string]*Draw{}, map[string]bool{}
	for _, draw := range slices.Backward(r.Draws) {
		for _, place := range draw.Places {
			byPlace[place] = draw
		}
	}
	sources, taken := map[*probedCall]*Draw{}, map[*Draw]bool{}
	for _, call := range p.calls {
		for _, place := range call.places {
			inUse[place] = true
			if sources[call] == nil && byPlace[place] != nil {
				sources[call], taken[byPlace[place]] = byPlace[place], true
			}
		}
	}
	isInUse := func(place string) bool { return inUse[place] }
	found := p.valuesIn(earlier)

	var draws []*Draw
	for _, call := range p.calls {
		source := sources[call]
		// A value that shows nowhere has only its position. One in a new field must not be what another field had.
		if same := r.drawFor(call.Call); source == nil && same != nil && !taken[same] && (len(call.places) == 0 || len(same.Places) == 0) {
			source, taken[same] = same, true
		}
		var draw Draw
		if source != nil {
			draw = *source
		}
		if value := found[call]; value.Text != "" && value != draw.Value && (overrides || draw.Value.Text == "") {
			draw = Draw{Places: draw.Places, Value: value}
			if from, to := validity(value); call.Class == render.Certificate && to.After(from) {
				draw.RenewAt = renewalTime(from, to)
			}
		}
		if call.showsKey && draw.Value.Key == "" {
			draw.forget()
		}
		draw.Call = render.Digest(call.ID)
		draw.Places = slices.Concat(call.places, slices.DeleteFunc(slices.Clone(draw.Places), isInUse))
		draws = append(draws, &draw)
	}
	for _, draw := range r.Draws {
		if draw.Places = slices.DeleteFunc(draw.Places, isInUse); !taken[draw] && len(draw.Places) > 0 {
			draw.Call = ""
			draws = append(draws, draw)
		}
	}
	r.Draws = draws
}
