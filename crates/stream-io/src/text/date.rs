//! Dates and times as seconds since the start of 1970. One without a zone is taken as UTC.

use crate::DateOrder;
use jiff::civil::DateTime;
use jiff::fmt::strtime::BrokenDownTime;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// Reads any common spelling. `01/02/2024` needs an `order`; `01.02.2024` is day first without.
pub(crate) fn parse(text: &str, order: Option<DateOrder>) -> Option<f64> {
    let mut rest = Scanner(text);
    if text.bytes().take(3).any(|byte| byte == b':') {
        return rest.time();
    }
    let day = rest.day(order)?;
    if rest.0.is_empty() {
        return Some(day);
    }
    rest.marks(&[' ', 'T', ',', '_'])?;
    Some(day + rest.time()?)
}

/// Whether `text` is a date in either order.
pub(crate) fn is_any(text: &str) -> bool {
    [DateOrder::DayFirst, DateOrder::MonthFirst].iter().any(|&o| parse(text, Some(o)).is_some())
}

fn midnight(year: i16, month: i8, day: i8) -> Option<f64> {
    let epoch = DateTime::new(1970, 1, 1, 0, 0, 0, 0).ok()?;
    Some(DateTime::new(year, month, day, 0, 0, 0, 0).ok()?.duration_since(epoch).as_secs_f64())
}

struct Scanner<'a>(&'a str);

impl<'a> Scanner<'a> {
    fn run(&mut self, belongs: impl Fn(char) -> bool) -> Option<&'a str> {
        let run;
        (run, self.0) = self.0.split_at(self.0.find(|c| !belongs(c)).unwrap_or(self.0.len()));
        (!run.is_empty()).then_some(run)
    }

    fn marks(&mut self, marks: &[char]) -> Option<&'a str> {
        self.run(|c| marks.contains(&c))
    }

    fn digits(&mut self) -> Option<&'a str> {
        self.run(|c| c.is_ascii_digit())
    }

    fn word(&mut self) -> Option<&'a str> {
        self.run(|c| c.is_ascii_alphabetic())
    }

    fn below(&mut self, limit: u8) -> Option<f64> {
        self.digits()?.parse().ok().filter(|&value: &u8| value < limit).map(f64::from)
    }

    fn day(&mut self, order: Option<DateOrder>) -> Option<f64> {
        const MARKS: [char; 5] = ['-', '/', '.', ' ', ','];
        let a = self.digits().or_else(|| self.word())?;
        let mark = self.marks(&MARKS)?;
        let b = self.digits().or_else(|| self.word())?;
        let second_mark = self.marks(&MARKS)?;
        let c = self.digits()?;
        let named = |word: &str| {
            let starts =
                |m: &&str| m.get(..word.len()).is_some_and(|m| m.eq_ignore_ascii_case(word));
            MONTHS.iter().position(starts).filter(|_| word.len() >= 3).map(|at| at as i8 + 1)
        };
        let (year, month, day) = match (named(a), named(b)) {
            (Some(month), _) => (c, month, b),
            (_, Some(month)) if a.len() == 4 => (a, month, c),
            (_, Some(month)) => (c, month, a),
            _ if mark != second_mark || !["-", "/", "."].contains(&mark) => return None,
            _ if a.len() == 4 => (a, b.parse().ok()?, c),
            // Codes and versions such as 1.2.10 are likelier than dates.
            _ if c.len() == 2 && mark != "/" && a.len() + b.len() < 4 => return None,
            _ => match order.or((mark == ".").then_some(DateOrder::DayFirst))? {
                DateOrder::DayFirst => (c, b.parse().ok()?, a),
                DateOrder::MonthFirst => (c, a.parse().ok()?, b),
            },
        };
        let year = match (year.len(), year.parse::<i16>().ok()?) {
            (4, year) => year,
            (2, year) => year + if year < 69 { 2000 } else { 1900 },
            _ => return None,
        };
        midnight(year, month, day.parse().ok().filter(|_| day.len() <= 2)?)
    }

    /// A time that is all that is left.
    fn time(&mut self) -> Option<f64> {
        let mut hour = self.below(24)?;
        self.marks(&[':'])?;
        let mut seconds = 60.0 * self.below(60)?;
        if self.marks(&[':']).is_some() {
            seconds += self.below(61)?;
            if self.marks(&['.', ',', ':']).is_some() {
                let fraction = self.digits().filter(|digits| digits.len() <= 12)?;
                seconds += fraction.parse::<f64>().ok()? / 10f64.powi(fraction.len() as i32);
            }
        }
        self.marks(&[' ', '\u{202f}']);
        let word = self.word().unwrap_or("Z");
        let is = |name: &str| word.eq_ignore_ascii_case(name);
        if (is("AM") || is("PM")) && hour <= 12.0 {
            hour = hour % 12.0 + if is("PM") { 12.0 } else { 0.0 };
        } else if !(is("Z") || is("UTC") || is("GMT")) {
            return None;
        }
        self.marks(&[' ']);
        if let Some(sign) = self.marks(&['+', '-']) {
            let digits = self.digits().filter(|digits| matches!(digits.len(), 2 | 4))?;
            let (hours, mut minutes) = digits.split_at(2);
            if self.marks(&[':']).is_some() {
                minutes = self.digits()?;
            }
            let offset =
                3600.0 * hours.parse::<f64>().ok()? + 60.0 * minutes.parse().unwrap_or(0.0);
            seconds += if sign == "-" { offset } else { -offset };
        }
        self.0.is_empty().then_some(3600.0 * hour + seconds)
    }
}

/// The format of an ARFF `date` attribute.
#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    /// As declared, in the letters of Java's `SimpleDateFormat`.
    pub(crate) declared: String,
    strptime: String,
}

impl Pattern {
    /// Fails with the letters that have no translation.
    pub(crate) fn new(declared: &str) -> Result<Self, String> {
        let mut strptime = String::new();
        for (place, part) in declared.split('\'').enumerate() {
            let mut rest = Scanner(part);
            while let Some(first) = rest.0.chars().next() {
                let run = rest.run(|c| c == first).unwrap_or_default();
                if place % 2 == 1 || !first.is_ascii_alphabetic() {
                    strptime += &run.replace('%', "%%");
                    continue;
                }
                strptime += match (first, run.len()) {
                    ('y', 2) => "%y",
                    ('y', _) => "%Y",
                    ('M', 1 | 2) => "%m",
                    ('M', 3) => "%b",
                    ('M', _) => "%B",
                    ('d', _) => "%d",
                    ('E', 1..=3) => "%a",
                    ('E', _) => "%A",
                    ('H', _) => "%H",
                    ('h', _) => "%I",
                    ('a', _) => "%p",
                    ('m', _) => "%M",
                    ('s', _) => "%S",
                    ('S', _) => "%f",
                    ('X', 3) => "%:z",
                    ('Z' | 'X', _) => "%z",
                    _ => return Err(run.to_owned()),
                };
            }
        }
        Ok(Self { declared: declared.to_owned(), strptime })
    }

    pub(crate) fn parse(&self, text: &str) -> Option<f64> {
        let Ok(parts) = BrokenDownTime::parse(&self.strptime, text) else {
            // ISO 8601 cannot be misread, and covers the `Z` that stands for an offset of zero.
            return parse(text, None).filter(|_| text.ends_with('Z'));
        };
        let (year, month) = (parts.year().unwrap_or(1970), parts.month().unwrap_or(1));
        let time = parts.to_time().ok()?.duration_since(jiff::civil::Time::midnight());
        let offset = parts.offset().map_or(0, |offset| offset.seconds());
        Some(
            midnight(year, month, parts.day().unwrap_or(1))? + time.as_secs_f64()
                - f64::from(offset),
        )
    }
}
