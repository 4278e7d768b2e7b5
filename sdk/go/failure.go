// Why a pass gives up, and why the host refuses.

package homeostat

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"time"
)

// A Failure ends a pass. No step runs and nothing is pruned. The parent shows it in an Event and a condition.
//
// Any other error ends a pass too, and is retried with backoff. A [HostError] keeps its reason, a panic
// gets Panicked, and the rest get Error. Wrapping an error adds to its message and changes nothing else.
type Failure struct {
	Reason  string // CamelCase, for machines
	Message string
	Retry   Retry
	Status  any // if not nil, written as a plan's status would be
}

func (f *Failure) Error() string {
	return f.Message
}

// Invalid returns the failure for a fault in what the user wrote, which no retry can mend.
func Invalid(format string, args ...any) error {
	return &Failure{Reason: "Invalid", Message: fmt.Sprintf(format, args...), Retry: OnChange}
}

// Retry says when a failed pass runs again.
type Retry int64

const (
	// Backoff retries soon, and later with each failure.
	Backoff Retry = 0
	// OnChange retries only when the parent, or something that the pass read, changes.
	OnChange Retry = -1
)

// After retries once delay has passed.
func After(delay time.Duration) Retry {
	return Retry(max(delay, 1))
}

// A HostError says why the host could not do what was asked.
type HostError struct {
	// Reason is Denied, NotSynced, Conflict, Invalid, Timeout or the like.
	// The SDK adds Undecodable, for an object that does not fit the type that it is read as.
	Reason  string
	Message string
	// MaybeApplied is true where a write or a call may have taken effect all the same.
	MaybeApplied bool
}

func (e *HostError) Error() string {
	return e.Message
}

// attempt runs the plugin's code, and turns its error or its panic into a failure.
func attempt(run func() error) (failure *Failure) {
	defer func() {
		if cause := recover(); cause != nil {
			failure = &Failure{Reason: "Panicked", Message: explainPanic(cause)}
		}
	}()
	err := run()
	if err == nil {
		return nil
	}
	failure = &Failure{Reason: "Error"}
	if own, ok := errors.AsType[*Failure](err); ok {
		*failure = *own
	} else if refusal, ok := errors.AsType[*HostError](err); ok {
		failure.Reason = refusal.Reason
	}
	failure.Message = err.Error()
	if failure.Status != nil {
		// Encoding may panic, which it must do here.
		failure.Status = plain(failure.Status)
	}
	return failure
}

// explainPanic must be called while the stack still holds the frames that panicked.
func explainPanic(cause any) string {
	const framesShown = 8
	sdk := reflect.TypeFor[Failure]().PkgPath() + "."
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers)])

	place, trace := "", ""
	for shown, more := 0, true; more && shown < framesShown; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if strings.HasPrefix(frame.Function, sdk) || strings.HasPrefix(frame.Function, "runtime.") ||
			strings.HasPrefix(frame.Function, "internal/") {
			continue
		}
		line := fmt.Sprintf("%s:%d", frame.File, frame.Line)
		if shown++; shown == 1 {
			place = " at " + line
		}
		trace += "\n  in " + frame.Function + " (" + line + ")"
	}
	return fmt.Sprintf("the plugin panicked%s: %v%s", place, cause, trace)
}
