package tests

import (
	"encoding/json"
	"errors"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	. "homeostat"
)

func TestTheSchedulesThatEverySDKShares(t *testing.T) {
	var cases struct {
		Times []struct {
			Schedule    string
			After, Next time.Time
		}
		Refusals []struct{ Schedule, Says string }
	}
	file, err := os.ReadFile("../../schedule-cases.json")
	if err != nil || json.Unmarshal(file, &cases) != nil || len(cases.Times) == 0 || len(cases.Refusals) == 0 {
		t.Fatal("cannot read the cases:", err)
	}
	for _, shared := range cases.Times {
		schedule, err := ParseSchedule(shared.Schedule)
		if err != nil {
			t.Fatal(err)
		}
		if next := schedule.Next(shared.After.In(time.FixedZone("", 19800))); !next.Equal(shared.Next) {
			t.Errorf("%q gives %s, want %s", shared.Schedule, next, shared.Next)
		}
	}
	for _, shared := range cases.Refusals {
		_, err := ParseSchedule(shared.Schedule)
		failure, ok := errors.AsType[*Failure](err)
		if !ok || failure.Retry != OnChange {
			t.Fatalf("%q gives %#v", shared.Schedule, err)
		}
		if _, cause, _ := strings.Cut(failure.Message, strconv.Quote(shared.Schedule)); !strings.Contains(cause, shared.Says) {
			t.Errorf("%q does not say %q", failure.Message, shared.Says)
		}
	}
}
