// A length of time in a resource.

package homeostat

import (
	"errors"
	"time"
)

// A Duration is a field that users write as Go does, such as 90m or 1h30m.
// A [time.Duration] would be a number of nanoseconds.
type Duration struct {
	time.Duration
}

// Schema implements [Schemer]. The format makes it a duration in CEL rules.
// It would also admit 90d, which Go cannot read and the pattern refuses.
func (Duration) Schema() Object {
	return Object{"type": "string", "format": "duration", "pattern": `^(0|-?([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$`}
}

// MarshalText implements [encoding.TextMarshaler].
func (d Duration) MarshalText() ([]byte, error) {
	return []byte(d.String()), nil
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Duration) UnmarshalText(text []byte) (err error) {
	if d.Duration, err = time.ParseDuration(string(text)); err != nil {
		return errors.New("a duration must be written as 90m or 1h30m is, and be under 292 years")
	}
	return nil
}
