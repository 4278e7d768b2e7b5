// When something is due, in the words of a CronJob's schedule.

package homeostat

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Schedule gives the times at which something is due, in UTC. Make one with [ParseSchedule].
type Schedule struct {
	every                                  time.Duration
	minutes, hours, days, months, weekdays numberSet
	// eitherDay is cron's rule for a schedule that restricts both the day and the weekday.
	eitherDay bool
}

type numberSet uint64

func (s numberSet) has(number int) bool {
	return s>>number&1 == 1
}

type scheduleField struct {
	name string
	// A range with no end stops at last. Only the weekday goes beyond it, since 7 is Sunday too.
	first, last, most int
	names             string
}

var scheduleFields = [...]scheduleField{
	{"minute", 0, 59, 59, ""},
	{"hour", 0, 23, 23, ""},
	{"day", 1, 31, 31, ""},
	{"month", 1, 12, 12, "jan feb mar apr may jun jul aug sep oct nov dec"},
	{"weekday", 0, 6, 7, "sun mon tue wed thu fri sat"},
}

// ParseSchedule reads five fields as cron does, a name such as @daily, or @every and a duration.
// Its error is that of [Invalid].
func ParseSchedule(text string) (*Schedule, error) {
	schedule, err := parseSchedule(strings.Fields(spellOut(strings.TrimSpace(text))))
	if err != nil {
		return nil, Invalid("the schedule %q is not valid: %w", text, err)
	}
	return schedule, nil
}

// Next returns the first time after the given one.
func (s *Schedule) Next(after time.Time) time.Time {
	if s.every != 0 {
		return after.UTC().Add(s.every)
	}
	if s.minutes == 0 {
		panic("a Schedule must come from ParseSchedule")
	}
	const day = 24 * time.Hour
	for next := after.UTC().Truncate(time.Minute).Add(time.Minute); ; {
		switch {
		case !s.isDueOn(next):
			next = next.Truncate(day).Add(day)
		case !s.hours.has(next.Hour()):
			next = next.Truncate(time.Hour).Add(time.Hour)
		case !s.minutes.has(next.Minute()):
			next = next.Add(time.Minute)
		default:
			return next
		}
	}
}

func (s *Schedule) isDueOn(date time.Time) bool {
	day, weekday := s.days.has(date.Day()), s.weekdays.has(int(date.Weekday()))
	return s.months.has(int(date.Month())) && (day && weekday || s.eitherDay && (day || weekday))
}

// hasDate tells whether one of the months has one of the days, at least in a leap year.
func (s *Schedule) hasDate() bool {
	for date := time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC); date.Year() == 2000; date = date.AddDate(0, 0, 1) {
		if s.months.has(int(date.Month())) && s.days.has(date.Day()) {
			return true
		}
	}
	return false
}

func spellOut(text string) string {
	switch text {
	case "@hourly":
		return "0 * * * *"
	case "@daily", "@midnight":
		return "0 0 * * *"
	case "@weekly":
		return "0 0 * * 0"
	case "@monthly":
		return "0 0 1 * *"
	case "@yearly", "@annually":
		return "0 0 1 1 *"
	}
	return text
}

func parseSchedule(words []string) (*Schedule, error) {
	switch {
	case len(words) > 0 && words[0] == "@every":
		every, err := time.ParseDuration(strings.Join(words[1:], " "))
		if err != nil || every <= 0 {
			return nil, errors.New("@every takes a length of time above zero, such as 1h30m")
		}
		return &Schedule{every: every}, nil
	case len(words) > 0 && strings.Contains(words[0], "TZ="):
		return nil, errors.New("it is read in UTC, and takes no time zone")
	case len(words) != len(scheduleFields):
		return nil, errors.New(`write five fields, such as "0 3 * * *", or a name such as @daily`)
	}
	isEveryDay := func(item string) bool { return slices.Contains([]string{"*", "?", "*/1", "?/1"}, item) }
	s := &Schedule{eitherDay: !slices.ContainsFunc(strings.Split(words[2]+","+words[4], ","), isEveryDay)}
	for at, set := range []*numberSet{&s.minutes, &s.hours, &s.days, &s.months, &s.weekdays} {
		field := scheduleFields[at]
		for item := range strings.SplitSeq(words[at], ",") {
			numbers := field.parse(item)
			if numbers == 0 {
				const forms = "write *, a number from %d to %d or a rising range, with any /STEP"
				return nil, fmt.Errorf("the %s cannot be %q: "+forms, field.name, item, field.first, field.most)
			}
			*set |= numbers
		}
	}
	s.weekdays |= s.weekdays >> 7
	if !s.eitherDay && !s.hasDate() {
		return nil, errors.New("none of its months has such a day")
	}
	return s, nil
}

// parse gives an empty set for an item that is not valid.
func (f scheduleField) parse(item string) (set numberSet) {
	bounds, stepText, hasStep := strings.Cut(item, "/")
	from, to, step := f.first, f.last, 1
	if hasStep {
		step = wholeNumber(stepText)
	}
	switch low, high, isRange := strings.Cut(bounds, "-"); {
	case isRange:
		from, to = f.number(low), f.number(high)
	case bounds == "*" || bounds == "?":
	case hasStep:
		from = f.number(low)
		to = max(from, f.last)
	default:
		from, to = f.number(low), f.number(low)
	}
	if from < f.first || to > f.most || step < 1 {
		return 0
	}
	for number := from; number <= to; number += step {
		set |= 1 << number
	}
	return set
}

func (f scheduleField) number(word string) int {
	if at := slices.Index(strings.Fields(f.names), strings.ToLower(word)); at >= 0 {
		return f.first + at
	}
	return wholeNumber(word)
}

// wholeNumber is -1 for any other word.
func wholeNumber(word string) int {
	number, err := strconv.ParseUint(word, 10, 16)
	if err != nil {
		return -1
	}
	return int(number)
}
