//! When something that recurs is next due.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use k8s_openapi::jiff::{Timestamp, tz::Offset};

use crate::failure::{Failure, Result};

const FORMS: &str = "five cron fields in UTC such as \"0 3 * * *\", @hourly, @daily, @weekly, @monthly, @yearly \
                     or \"@every 15m\"";
const MONTHS: &[&str] = &["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const WEEKDAYS: &[&str] = &["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
const DAY: u64 = 24 * 3600;
/// The longest gap between two 29ths of February.
const DAYS_AHEAD: u64 = 8 * 366;
/// Dates and weekdays repeat every 400 years.
const DAYS_IN_CYCLE: u64 = 146_097;

/// What a CronJob's `schedule` takes, in UTC.
///
/// ```
/// # use std::time::{Duration, UNIX_EPOCH};
/// let nightly = homeostat_sdk::Schedule::parse("0 3 * * *").unwrap();
/// assert_eq!(nightly.after(UNIX_EPOCH), UNIX_EPOCH + Duration::from_secs(3 * 3600));
/// ```
#[derive(Clone, Debug)]
pub struct Schedule(Form);

#[derive(Clone, Debug)]
enum Form {
    Every { seconds: u32 },
    Cron(Cron),
}

#[derive(Clone, Debug)]
struct Cron {
    minutes: Set,
    hours: Set,
    days: Set,
    months: Set,
    weekdays: Set,
    /// As in cron, a day need match only one of its two fields where neither starts with `*` or `?`.
    either_day: bool,
}

/// Numbers below 64, a bit for each.
#[derive(Clone, Copy, Debug)]
struct Set(u64);

impl Schedule {
    /// Reads five fields, a name such as `@daily`, or `@every` and a time such as `1h30m`.
    ///
    /// Any other text, or a day that never comes, is a [`Failure::invalid`] that names the mistake.
    pub fn parse(text: &str) -> Result<Self> {
        let cron = match text.split_whitespace().collect::<Vec<_>>()[..] {
            ["@hourly"] => return Self::parse("0 * * * *"),
            ["@daily" | "@midnight"] => return Self::parse("0 0 * * *"),
            ["@weekly"] => return Self::parse("0 0 * * 0"),
            ["@monthly"] => return Self::parse("0 0 1 * *"),
            ["@yearly" | "@annually"] => return Self::parse("0 0 1 1 *"),
            ["@every", time] => return seconds(time).map(|seconds| Self(Form::Every { seconds })),
            [minutes, hours, days, months, weekdays] => Cron {
                minutes: Set::parse(minutes, "minute", 0, 59, &[])?,
                hours: Set::parse(hours, "hour", 0, 23, &[])?,
                days: Set::parse(days, "day", 1, 31, &[])?,
                months: Set::parse(months, "month", 1, 12, MONTHS)?,
                weekdays: Set::parse(weekdays, "weekday", 0, 7, WEEKDAYS)?,
                either_day: ![days, weekdays]
                    .iter()
                    .flat_map(|field| field.split(','))
                    .any(|item| ["*", "?", "*/1", "?/1"].contains(&item)),
            },
            _ => return Err(Failure::invalid(format!("{text:?} is not a schedule: write {FORMS}"))),
        };
        match cron.after(0) {
            Some(_) => Ok(Self(Form::Cron(cron))),
            None => Err(Failure::invalid(format!("{text:?} names a day that its months do not have"))),
        }
    }

    /// The first time that is later than `last`, in whole seconds. A time before 1970 counts as its start.
    pub fn after(&self, last: SystemTime) -> SystemTime {
        let last = last.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        let next = match &self.0 {
            Form::Every { seconds } => last + u64::from(*seconds),
            Form::Cron(cron) => cron.after(last).expect("a day that came once comes again"),
        };
        UNIX_EPOCH + Duration::from_secs(next)
    }
}

fn seconds(time: &str) -> Result<u32> {
    let part = |part: &str| {
        let mut units = [('s', 1), ('m', 60), ('h', 3600)].into_iter();
        let (count, unit) = units.find_map(|(letter, unit)| Some((part.strip_suffix(letter)?, unit)))?;
        count.parse::<u32>().ok()?.checked_mul(unit)
    };
    let sum = time.split_inclusive(['s', 'm', 'h']).try_fold(0, |sum: u32, it| sum.checked_add(part(it)?));
    sum.filter(|sum| *sum > 0)
        .ok_or_else(|| Failure::invalid(format!("{time:?} is not a time such as 90s, 15m or 1h30m")))
}

impl Cron {
    fn after(&self, last: u64) -> Option<u64> {
        (last / DAY..=last / DAY + DAYS_AHEAD)
            .filter(|day| self.falls_on(*day))
            .flat_map(|day| self.hours.numbers().map(move |hour| day * DAY + hour * 3600))
            .flat_map(|hour| self.minutes.numbers().map(move |minute| hour + minute * 60))
            .find(|time| *time > last)
    }

    /// `day` counts from the Unix epoch.
    fn falls_on(&self, day: u64) -> bool {
        let midnight = Timestamp::from_second((day % DAYS_IN_CYCLE * DAY) as i64).expect("it is before 2370");
        let date = Offset::UTC.to_datetime(midnight).date();
        let weekday = date.weekday();
        let by_day = self.days.has(date.day());
        // Sunday is both 0 and 7.
        let by_weekday = self.weekdays.has(weekday.to_sunday_zero_offset())
            || self.weekdays.has(weekday.to_monday_one_offset());
        self.months.has(date.month())
            && if self.either_day { by_day || by_weekday } else { by_day && by_weekday }
    }
}

impl Set {
    /// `names` stand for the numbers from `least` on.
    fn parse(field: &str, what: &str, least: u8, most: u8, names: &[&str]) -> Result<Self> {
        let number = |word: &str| {
            let named = (least..=most).zip(names).find(|(_, name)| name.eq_ignore_ascii_case(word));
            named.map(|(number, _)| number).or_else(|| word.parse().ok())
        };
        let bits = |part: &str| {
            let (range, step) =
                part.split_once('/').map_or((part, None), |(range, step)| (range, Some(step)));
            let (first, last) = match range.split_once('-') {
                Some((first, last)) => (number(first)?, number(last)?),
                None if matches!(range, "*" | "?") => (least, most),
                // As in a CronJob, a week ends on Saturday, though 7 may stand for Sunday.
                None if step.is_some() && what == "weekday" => (number(range)?, number(range)?.max(6)),
                None if step.is_some() => (number(range)?, most),
                None => (number(range)?, number(range)?),
            };
            let step: usize = step.unwrap_or("1").parse().ok()?;
            (least <= first && first <= last && last <= most && step > 0)
                .then(|| (first..=last).step_by(step).fold(0, |bits, number| bits | 1u64 << number))
        };
        field.split(',').try_fold(0, |all, part| Some(all | bits(part)?)).map(Self).ok_or_else(|| {
            let names = names.first().map(|name| format!(", or names such as {name}")).unwrap_or_default();
            Failure::invalid(format!(
                "the {what} is {field:?}: write *, or numbers from {least} to {most} as in 1,3-5 or */2{names}"
            ))
        })
    }

    fn has(self, number: i8) -> bool {
        self.0 >> number & 1 == 1
    }

    fn numbers(self) -> impl Iterator<Item = u64> {
        (0..60).filter(move |number| self.0 >> number & 1 == 1)
    }
}
