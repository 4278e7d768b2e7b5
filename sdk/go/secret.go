// Values that are made once, and then kept in a Secret.

package homeostat

var secretKind = Kind{APIVersion: "v1", Kind: "Secret"}

// A GeneratedSecret is a child Secret whose values are made on first use, and stay the same from then on.
// The controller must own Secrets. Removing a key, or the Secret, makes a new value.
type GeneratedSecret struct {
	name   string
	stored *secretData // nil if the Secret does not exist
	data   map[string][]byte
}

type secretData struct {
	Data map[string][]byte `json:"data"`
}

// LoadGeneratedSecret reads the child Secret of this name, which need not exist yet.
func LoadGeneratedSecret(pass *Pass, name string) (*GeneratedSecret, error) {
	stored, err := Get[secretData](pass, pass.Ref(secretKind, name))
	if err != nil {
		return nil, err
	}
	return &GeneratedSecret{name, stored, map[string][]byte{}}, nil
}

// Value returns what is under key. If nothing is yet, it calls generate, such as crypto/rand.Text.
func (s *GeneratedSecret) Value(key string, generate func() string) string {
	value, known := s.data[key]
	if !known && s.stored != nil {
		value, known = s.stored.Data[key]
	}
	if !known {
		value = []byte(generate())
	}
	s.data[key] = value
	return string(value)
}

// Fill keeps every key that the Secret has, puts values over them, and reports whether it now holds anything.
// It is for values that come once, such as an action's result: give nil when there are none.
func (s *GeneratedSecret) Fill(values map[string]string) bool {
	if s.stored != nil {
		for key, value := range s.stored.Data {
			if _, known := s.data[key]; !known {
				s.data[key] = value
			}
		}
	}
	for key, value := range values {
		s.data[key] = []byte(value)
	}
	return len(s.data) > 0
}

// Child returns the Secret, with the keys that Value was asked for and those of Fill. Desire must return it.
func (s *GeneratedSecret) Child() Child {
	update := UpdateApply
	if s.stored == nil {
		// A Secret that exists although this pass did not see it must keep the values that it has.
		update = UpdateCreateOnly
	}
	return Child{Kind: secretKind, Name: s.name, Body: secretData{s.data}, Options: ChildOptions{Update: update}}
}
