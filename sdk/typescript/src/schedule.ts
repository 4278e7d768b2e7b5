// Cron schedules, in UTC.

import { Failure } from "./failure.js";

const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
const LONGEST_MONTHS = [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

const ALIASES = new Map([
  ["@hourly", "0 * * * *"],
  ["@daily", "0 0 * * *"],
  ["@midnight", "0 0 * * *"],
  ["@weekly", "0 0 * * 0"],
  ["@monthly", "0 0 1 * *"],
  ["@yearly", "0 0 1 1 *"],
  ["@annually", "0 0 1 1 *"],
]);

interface Field {
  name: string;
  first: number;
  last: number;
  /** The highest that may be written, where that is past `last`. */
  most?: number;
  words?: string[];
}

const MINUTES: Field = { name: "minute", first: 0, last: 59 };
const HOURS: Field = { name: "hour", first: 0, last: 23 };
const DAYS: Field = { name: "day", first: 1, last: 31 };
const MONTHS: Field = {
  name: "month",
  first: 1,
  last: 12,
  words: ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"],
};
const WEEKDAYS: Field = {
  name: "weekday",
  first: 0,
  last: 6,
  most: 7,
  words: ["sun", "mon", "tue", "wed", "thu", "fri", "sat"],
};

/** From one time to the next, in milliseconds since the Unix epoch. */
type Next = (after: number) => number;
type Refuse = (why: string) => Failure;

/** What a CronJob's `schedule` takes, such as `0 3 * * mon-fri`, `@daily` or `@every 1h30m`, in UTC. */
export class Schedule {
  readonly #next: Next;

  /** Throws `Failure.invalid` for text that is no schedule. */
  constructor(text: string) {
    const refuse = (why: string) => Failure.invalid(`${JSON.stringify(text)} is not a schedule: ${why}`);
    const plain = text.trim().toLowerCase();
    if (/^(cron_)?tz=/.test(plain)) throw refuse("it is always in UTC");
    const words = (ALIASES.get(plain) ?? plain).split(/\s+/);
    this.#next = words[0] === "@every" ? every(words.slice(1).join(" "), refuse) : cron(words, refuse);
  }

  /** The first time after this one. */
  next(after: Date): Date {
    const next = new Date(this.#next(after.getTime()));
    if (Number.isNaN(next.getTime())) throw new RangeError(`the schedule has no time after ${after}`);
    return next;
  }
}

function every(text: string, refuse: Refuse): Next {
  const part = /(\d+(?:\.\d+)?)([hms])/g;
  let period = 0;
  for (const [, count, unit] of text.matchAll(part))
    period += Number(count) * (unit === "h" ? HOUR : unit === "m" ? MINUTE : SECOND);
  if (text.replace(part, "") !== "" || period < SECOND)
    throw refuse("@every takes a time of a second or more, such as 1h30m");
  return (after) => after + Math.round(period);
}

function cron(words: string[], refuse: Refuse): Next {
  if (words.length !== 5) throw refuse("it needs five fields, or a word such as @daily");
  const [minute = "", hour = "", day = "", month = "", weekday = ""] = words;
  const [minutes, hours] = [valuesOf(minute, MINUTES, refuse), valuesOf(hour, HOURS, refuse)];
  const [days, months] = [valuesOf(day, DAYS, refuse), valuesOf(month, MONTHS, refuse)];
  const weekdays = valuesOf(weekday, WEEKDAYS, refuse).map((value) => value % 7);
  const isEither = !`${day},${weekday}`.split(",").some((item) => ["*", "?", "*/1", "?/1"].includes(item));
  const longest = Math.max(...LONGEST_MONTHS.filter((_, at) => months.includes(at + 1)));
  if (!isEither && Math.min(...days) > longest) throw refuse("none of its months has that day");

  function isDue(date: Date): boolean {
    const [isDay, isWeekday] = [days.includes(date.getUTCDate()), weekdays.includes(date.getUTCDay())];
    return months.includes(date.getUTCMonth() + 1) && (isEither ? isDay || isWeekday : isDay && isWeekday);
  }
  return (after) => {
    const date = new Date(after);
    const skip = (unit: number) => date.setTime((Math.floor(date.getTime() / unit) + 1) * unit);
    for (skip(MINUTE); !Number.isNaN(date.getTime());) {
      if (!isDue(date)) skip(DAY);
      else if (!hours.includes(date.getUTCHours())) skip(HOUR);
      else if (!minutes.includes(date.getUTCMinutes())) skip(MINUTE);
      else break;
    }
    return date.getTime();
  };
}

function valuesOf(text: string, field: Field, refuse: Refuse): number[] {
  const { name, first, last, most = last, words = [] } = field;
  const number = (word: string) =>
    /^\d+$/.test(word) ? Number(word) : words.includes(word) ? first + words.indexOf(word) : NaN;
  return text.split(",").flatMap((item) => {
    const [, any, start = "", end, stride] = /^(?:([*?])|(\w+)(?:-(\w+))?)(?:\/(\d+))?$/.exec(item) ?? [];
    const from = any ? first : number(start);
    const to = end ? number(end) : any || stride ? Math.max(from, last) : from;
    const step = Number(stride ?? 1);
    if (!(first <= from && from <= to && to <= most && step > 0))
      throw refuse(`its ${name} takes ${first} to ${most} in lists, ranges and steps, and not "${item}"`);
    return Array.from({ length: Math.floor((to - from) / step) + 1 }, (_, at) => from + at * step);
  });
}
