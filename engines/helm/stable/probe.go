// Renders with a unique stand-in for each random value, to see in which fields each ends up.

package stable

import (
	"encoding/base64"
	"maps"
	"regexp"
	"slices"
	"strings"

	"homeostat-engines/helm/render"
)

type probe struct {
	objects []render.Object
	// calls are in their order.
	calls []*probedCall
	byID  map[string]*probedCall
	// sightings are in the order of their fields' names.
	sightings []sighting
}

type probedCall struct {
	render.Call
	standIn render.Value
	// places are empty for a value that is dropped, or changed beyond recognition.
	places   []string
	showsKey bool
}

// A sighting is a field whose text holds stand-ins.
type sighting struct {
	field string
	// encodings is how often the field's value had to be decoded from base64.
	encodings int
	text      string
	marks     []mark
}

// A mark is one stand-in within a text.
type mark struct {
	from, to int
	call     *probedCall
	isKey    bool
}

func runProbe(renderer *render.Renderer) (p *probe, err error) {
	p = &probe{byID: map[string]*probedCall{}}
	p.objects, err = renderer.Render(func(call render.Call) (render.Value, error) {
		if p.byID[call.ID] == nil {
			standIn, err := call.StandIn()
			if err != nil {
				return standIn, err
			}
			p.byID[call.ID] = &probedCall{Call: call, standIn: standIn}
			p.calls = append(p.calls, p.byID[call.ID])
		}
		return p.byID[call.ID].standIn, nil
	})
	if err == nil && len(p.calls) > 0 {
		p.search(fieldsOf(p.objects, renderer.Namespace))
	}
	return p, err
}

func (p *probe) search(all fields) {
	spellings := map[string]mark{}
	for _, call := range p.calls {
		for part, text := range []string{call.standIn.Text, call.standIn.Key} {
			// These are too likely to occur by chance.
			if len(text) < 12 || call.Class == render.Number {
				continue
			}
			for _, spelling := range []string{text, strings.ToLower(text), strings.ToUpper(text)} {
				spellings[spelling] = mark{call: call, isKey: part == 1}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		text, _ := all[name].value.(string)
		for encodings := 0; text != ""; encodings, text = encodings+1, decoded(text, 1) {
			if marks := marksIn(text, spellings); len(marks) > 0 {
				p.note(sighting{masked(name, marksIn(name, spellings)), encodings, text, marks})
				break
			}
		}
	}
}

// note gives each value a place: its field and what precedes it on its line, or just the field if it is alone there.
func (p *probe) note(s sighting) {
	p.sightings = append(p.sightings, s)
	seen := map[string]int{}
	for at, mark := range s.marks {
		preceding := masked(s.text[:mark.from], s.marks[:at])
		preceding = strings.TrimSpace(preceding[strings.LastIndex(preceding, "\n")+1:])
		seen[preceding]++
		mark.call.places = append(mark.call.places, render.Digest(s.field, preceding, seen[preceding]))
		if len(s.marks) == 1 {
			mark.call.places = append(mark.call.places, render.Digest(s.field))
		}
		mark.call.showsKey = mark.call.showsKey || mark.isKey
	}
}

func marksIn(text string, spellings map[string]mark) (marks []mark) {
	for spelling, mark := range spellings {
		for mark.to = 0; ; {
			at := strings.Index(text[mark.to:], spelling)
			if at < 0 {
				break
			}
			mark.from, mark.to = mark.to+at, mark.to+at+len(spelling)
			marks = append(marks, mark)
		}
	}
	slices.SortFunc(marks, func(a, b mark) int { return a.from - b.from })
	end := 0
	return slices.DeleteFunc(marks, func(m mark) bool {
		overlaps := m.from < end
		if !overlaps {
			end = m.to
		}
		return overlaps
	})
}

// between returns the text before each mark, and that after the last.
func between(text string, marks []mark) (parts []string) {
	from := 0
	for _, mark := range marks {
		parts, from = append(parts, text[from:mark.from]), mark.to
	}
	return append(parts, text[from:])
}

func masked(text string, marks []mark) string {
	return strings.Join(between(text, marks), "*")
}

// decoded is empty for text that is not base64.
func decoded(text string, times int) string {
	for range times {
		bytes, err := base64.StdEncoding.DecodeString(text)
		if err != nil {
			return ""
		}
		text = string(bytes)
	}
	return text
}

// valuesIn reads what earlier objects have where the stand-ins are.
func (p *probe) valuesIn(earlier fields) map[*probedCall]render.Value {
	values := map[*probedCall]render.Value{}
	for _, s := range p.sightings {
		text, _ := earlier[s.field].value.(string)
		for at, found := range s.read(decoded(text, s.encodings)) {
			mark := s.marks[at]
			value := values[mark.call]
			part, standIn := &value.Text, mark.call.standIn.Text
			if mark.isKey {
				part, standIn = &value.Key, mark.call.standIn.Key
			}
			// A field that is the value and nothing else leaves the least doubt.
			if *part == "" || s.text == standIn {
				*part = found
			}
			values[mark.call] = value
		}
	}
	return values
}

// read returns what text has for each mark, or nothing if it differs in any other way.
func (s sighting) read(text string) []string {
	parts := between(s.text, s.marks)
	for at, part := range parts {
		parts[at] = regexp.QuoteMeta(part)
	}
	pattern, err := regexp.Compile(`(?s)^` + strings.Join(parts, `(.+?)`) + `$`)
	if err != nil {
		return nil
	}
	if found := pattern.FindStringSubmatch(text); found != nil {
		return found[1:]
	}
	return nil
}
