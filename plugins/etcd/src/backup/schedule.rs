//! When snapshots are due.

use k8s_openapi::jiff::{civil::Date, tz::Offset};

use crate::clock::{self, Time};

const FORMS: &str =
    "five cron fields such as \"0 3 * * *\", @hourly, @daily, @weekly, @monthly or \"@every 15m\"";
/// The longest gap between two 29ths of February.
const DAYS_AHEAD: i64 = 8 * 366;
const DAY: i64 = 24 * 3600;

pub enum Schedule {
    Every { seconds: i64 },
    Cron(Cron),
}

pub struct Cron {
    minutes: Set,
    hours: Set,
    days: Set,
    months: Set,
    weekdays: Set,
    /// As in cron, a day need match only one of its two fields where neither starts with a star.
    either_day: bool,
}

/// Numbers below 64, a bit for each.
#[derive(Clone, Copy)]
struct Set(u64);

impl Schedule {
    pub fn parse(text: &str) -> Result<Self, String> {
        let schedule = match text.split_whitespace().collect::<Vec<_>>()[..] {
            ["@hourly"] => return Self::parse("0 * * * *"),
            ["@daily"] => return Self::parse("0 0 * * *"),
            ["@weekly"] => return Self::parse("0 0 * * 0"),
            ["@monthly"] => return Self::parse("0 0 1 * *"),
            ["@every", time] => Self::Every {
                seconds: seconds(time).ok_or(format!("{time:?} is not a time such as 90s, 15m or 6h"))?,
            },
            [minutes, hours, days, months, weekdays] => Self::Cron(Cron {
                minutes: Set::parse(minutes, "minute", 0, 59)?,
                hours: Set::parse(hours, "hour", 0, 23)?,
                days: Set::parse(days, "day", 1, 31)?,
                months: Set::parse(months, "month", 1, 12)?,
                weekdays: Set::parse(weekdays, "weekday", 0, 7)?,
                either_day: !days.starts_with('*') && !weekdays.starts_with('*'),
            }),
            _ => return Err(format!("{text:?} is not a schedule: write {FORMS}")),
        };
        match schedule.after(&clock::at(0)) {
            Some(_) => Ok(schedule),
            None => Err(format!("{text:?} names a day that its months do not have")),
        }
    }

    /// The first time that is later than `last`.
    pub fn after(&self, last: &Time) -> Option<Time> {
        let last = last.0.as_second();
        let cron = match self {
            Self::Every { seconds } => return Some(clock::at(last + seconds)),
            Self::Cron(cron) => cron,
        };
        let midnights = (0..=DAYS_AHEAD).map(|day| (last / DAY + day) * DAY);
        midnights
            .filter(|midnight| cron.falls_on(Offset::UTC.to_datetime(clock::at(*midnight).0).date()))
            .flat_map(|midnight| cron.hours.numbers().map(move |hour| midnight + hour * 3600))
            .flat_map(|hour| cron.minutes.numbers().map(move |minute| hour + minute * 60))
            .find(|time| *time > last)
            .map(clock::at)
    }
}

fn seconds(time: &str) -> Option<i64> {
    let mut units = [('s', 1), ('m', 60), ('h', 3600)].into_iter();
    let (count, unit) = units.find_map(|(letter, unit)| Some((time.strip_suffix(letter)?, unit)))?;
    count.parse::<u16>().ok().filter(|count| *count > 0).map(|count| i64::from(count) * unit)
}

impl Cron {
    fn falls_on(&self, date: Date) -> bool {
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
    fn parse(field: &str, what: &str, least: u8, most: u8) -> Result<Self, String> {
        let bits = |part: &str| {
            let (range, step) =
                part.split_once('/').map_or((part, None), |(range, step)| (range, Some(step)));
            let (first, last): (u8, u8) = match range.split_once('-') {
                Some((first, last)) => (first.parse().ok()?, last.parse().ok()?),
                None if range == "*" => (least, most),
                None if step.is_some() => (range.parse().ok()?, most),
                None => (range.parse().ok()?, range.parse().ok()?),
            };
            let step: usize = step.unwrap_or("1").parse().ok()?;
            (least <= first && first <= last && last <= most && step > 0)
                .then(|| (first..=last).step_by(step).fold(0, |bits, number| bits | 1u64 << number))
        };
        field.split(',').try_fold(0, |all, part| Some(all | bits(part)?)).map(Self).ok_or_else(|| {
            format!("the {what} is {field:?}: write *, or numbers from {least} to {most} as in 1,3-5 or */2")
        })
    }

    fn has(self, number: i8) -> bool {
        self.0 >> number & 1 == 1
    }

    fn numbers(self) -> impl Iterator<Item = i64> {
        (0..60).filter(move |number| self.has(*number)).map(i64::from)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_next_time_is_as_cron_has_it() {
        // A Friday.
        let last = Time("2027-01-01T10:30:00Z".parse().unwrap());
        for (schedule, next) in [
            ("* * * * *", "2027-01-01T10:31:00Z"),
            ("30 10 * * *", "2027-01-02T10:30:00Z"),
            ("*/20 9-17/2 * * *", "2027-01-01T11:00:00Z"),
            ("5,50/5 * * * *", "2027-01-01T10:50:00Z"),
            ("0 0 * * 7", "2027-01-03T00:00:00Z"),
            ("0 0 15 * 1", "2027-01-04T00:00:00Z"),
            ("0 0 29 2 *", "2028-02-29T00:00:00Z"),
            ("@weekly", "2027-01-03T00:00:00Z"),
            ("@monthly", "2027-02-01T00:00:00Z"),
            ("@every 90m", "2027-01-01T12:00:00Z"),
        ] {
            let found = Schedule::parse(schedule).unwrap().after(&last).unwrap();
            assert_eq!(found.0.to_string(), next, "{schedule}");
        }
    }

    #[test]
    fn a_mistake_is_named() {
        for (schedule, words) in [
            ("", "is not a schedule"),
            ("0 0 * *", "five cron fields"),
            ("60 * * * *", "the minute is \"60\""),
            ("*/0 * * * *", "the minute"),
            ("0 5-3 * * *", "the hour"),
            ("0 0 * * MON", "numbers from 0 to 7"),
            ("0 0 30 2 *", "a day that its months do not have"),
            ("@every 0s", "not a time"),
            ("@every 5é", "not a time"),
        ] {
            let message = Schedule::parse(schedule).err().unwrap();
            assert!(message.contains(words), "{message}");
        }
    }
}
