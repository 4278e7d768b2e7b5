// The one union that Kubernetes schemas have.

package homeostat

import "encoding/json"

// An IntOrString is a field such as a port, which is a number or a name, or a quantity.
type IntOrString struct {
	Int int64
	// Text counts in place of Int if IsText.
	Text   string
	IsText bool
}

// Schema implements [Schemer].
func (IntOrString) Schema() Object {
	return Object{intOrString: true}
}

// MarshalJSON implements [json.Marshaler].
func (v IntOrString) MarshalJSON() ([]byte, error) {
	if v.IsText {
		return json.Marshal(v.Text)
	}
	return json.Marshal(v.Int)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (v *IntOrString) UnmarshalJSON(text []byte) error {
	*v = IntOrString{IsText: len(text) > 0 && text[0] == '"'}
	if v.IsText {
		return json.Unmarshal(text, &v.Text)
	}
	return json.Unmarshal(text, &v.Int)
}
