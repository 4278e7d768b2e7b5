import { Schedule } from "homeostat-sdk";
import { expect, test } from "vitest";

import cases from "../../schedule-cases.json";

test.each([
  ...cases.times,
  { schedule: "0 0 30 2 mon", after: "2027-01-01T00:00:00Z", next: "2027-02-01T00:00:00Z" },
])("$schedule after $after is due at $next", ({ schedule, after, next }) => {
  expect(new Schedule(schedule).next(new Date(after))).toEqual(new Date(next));
});

test.each(cases.refusals)("$schedule is refused as a fault in the spec", ({ schedule, says }) => {
  const message = expect.stringMatching(`is not a schedule: .*${says}`);
  expect(() => new Schedule(schedule)).toThrow(expect.objectContaining({ retry: "on-change", message }));
});

test.each(["@daily", "@every 1h"])("%s has no time after a date that is invalid", (schedule) => {
  expect(() => new Schedule(schedule).next(new Date("never"))).toThrow("no time after Invalid Date");
});
