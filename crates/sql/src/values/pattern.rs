//! Spark's patterns for dates and times, such as `dd/MM/yyyy HH:mm`. Names are English.

use std::fmt::Write;

use chrono::Datelike;
use itertools::Itertools;

use super::time::{self, SECOND, Zone, take_number};
use crate::error::invalid;
use crate::{Error, Result};

pub const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
pub const WEEKDAYS: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

/// Each letter, and how often it may be repeated.
const LETTERS: [(&str, usize); 7] =
    [("Fa", 1), ("dhKkHmsV", 2), ("D", 3), ("GMLQqE", 4), ("XxZ", 5), ("y", 6), ("S", 9)];

#[derive(Clone, Debug)]
pub struct Pattern(Vec<Part>);

#[derive(Clone, Debug)]
enum Part {
    Literal(char),
    Field(char, usize),
    Optional(Pattern),
}

/// What has been read so far.
#[derive(Clone, Default)]
struct Fields {
    year: Option<i64>,
    month: Option<i64>,
    day: Option<i64>,
    day_of_year: Option<i64>,
    hour: i64,
    /// Whether the hour is of a twelve-hour clock.
    is_half_day: bool,
    is_afternoon: bool,
    minute: i64,
    second: i64,
    micros: i64,
    zone: Option<Zone>,
}

impl Pattern {
    pub fn new(text: &str) -> Result<Self> {
        let illegal = |why: String| invalid!(INVALID_DATETIME_PATTERN, "'{text}' {why}");
        let (mut open, mut parts, mut letters) = (Vec::new(), Vec::new(), text.chars().peekable());
        while let Some(letter) = letters.next() {
            match letter {
                '\'' if letters.next_if_eq(&'\'').is_some() => parts.push(Part::Literal('\'')),
                '\'' => loop {
                    match letters.next().ok_or_else(|| illegal("has an open quote".into()))? {
                        '\'' if letters.next_if_eq(&'\'').is_none() => break,
                        letter => parts.push(Part::Literal(letter)),
                    }
                },
                '[' if open.len() < 16 => open.push(std::mem::take(&mut parts)),
                ']' if let Some(outer) = open.pop() => {
                    let inner = std::mem::replace(&mut parts, outer);
                    parts.push(Part::Optional(Self(inner)));
                }
                'z' | 'O' => {
                    return Err(Error::unsupported(format!("the letter {letter} of the pattern '{text}'")));
                }
                'a'..='z' | 'A'..='Z' | '[' | ']' | '#' | '{' | '}' => {
                    let count = 1 + letters.peeking_take_while(|next| *next == letter).count();
                    if !LETTERS.iter().any(|(known, most)| known.contains(letter) && count <= *most) {
                        return Err(illegal(format!(
                            "has {}, which stands for nothing",
                            String::from(letter).repeat(count)
                        )));
                    }
                    parts.push(Part::Field(letter, count));
                }
                _ => parts.push(Part::Literal(letter)),
            }
        }
        if open.is_empty() { Ok(Self(parts)) } else { Err(illegal("has an open bracket".into())) }
    }

    pub fn write(&self, out: &mut String, instant: i64, zone: &Zone) -> Result<()> {
        let (days, time) = time::split(zone.local(instant));
        let (date, hour) = (time::civil(days)?, time / (3600 * SECOND));
        for part in &self.0 {
            let (letter, count) = match part {
                Part::Literal(letter) => {
                    out.push(*letter);
                    continue;
                }
                Part::Optional(inner) => {
                    inner.write(out, instant, zone)?;
                    continue;
                }
                Part::Field(letter, count) => (*letter, *count),
            };
            let name = |name: &'static str| if count < 4 { &name[..3] } else { name };
            let (year, quarter) = (i64::from(date.year()), date.month0() as usize / 3);
            let _ = match (letter, count) {
                ('G', 4) => out.write_str(if year > 0 { "Anno Domini" } else { "Before Christ" }),
                ('G', _) => out.write_str(if year > 0 { "AD" } else { "BC" }),
                ('y', 2) => write!(out, "{:02}", year.abs() % 100),
                ('y', _) if year < 0 => write!(out, "-{:0count$}", -year),
                ('y', 4..) if year >= 10i64.pow(count as u32) => write!(out, "+{year}"),
                ('M' | 'L', 3..) => out.write_str(name(MONTHS[date.month0() as usize])),
                ('E', _) => out.write_str(name(WEEKDAYS[date.weekday() as usize])),
                ('Q' | 'q', 3) => write!(out, "Q{}", quarter + 1),
                ('Q' | 'q', 4) => write!(out, "{} quarter", ["1st", "2nd", "3rd", "4th"][quarter]),
                ('a', _) => out.write_str(if hour < 12 { "AM" } else { "PM" }),
                ('S', _) => out.write_str(&format!("{:06}000", time % SECOND)[..count]),
                ('V', _) => out.write_str(&zone.name),
                ('X' | 'x' | 'Z', _) => write_offset(out, letter, count, zone.offset(instant) / SECOND),
                _ => {
                    let number = match letter {
                        'y' => year,
                        'M' | 'L' => date.month().into(),
                        'd' => date.day().into(),
                        'D' => date.ordinal().into(),
                        'F' => i64::from(date.day0() % 7 + 1),
                        'Q' | 'q' => quarter as i64 + 1,
                        'H' => hour,
                        'k' => (hour + 23) % 24 + 1,
                        'K' => hour % 12,
                        'h' => (hour + 11) % 12 + 1,
                        'm' => time / (60 * SECOND) % 60,
                        _ => time / SECOND % 60,
                    };
                    write!(out, "{number:0count$}")
                }
            };
        }
        Ok(())
    }

    /// Fails if the pattern has a letter that only prints.
    pub fn for_reading(self) -> Result<Self> {
        for part in &self.0 {
            match part {
                Part::Field(letter @ ('E' | 'F' | 'Q' | 'q' | 'G'), _) => {
                    return Err(invalid!(
                        INVALID_DATETIME_PATTERN,
                        "the letter {letter} can be printed, and not read"
                    ));
                }
                Part::Optional(inner) => _ = inner.clone().for_reading()?,
                _ => {}
            }
        }
        Ok(self)
    }

    /// The local time that the text shows, and its zone if it has one.
    pub fn read(&self, mut text: &str) -> Option<(i64, Option<Zone>)> {
        let mut fields = Fields::default();
        self.take(&mut text, &mut fields).filter(|()| text.is_empty())?;
        let Fields {
            year,
            month,
            day,
            day_of_year,
            hour,
            is_half_day,
            is_afternoon,
            minute,
            second,
            micros,
            zone,
        } = fields;
        let year = year.unwrap_or(1970);
        let date = match day_of_year {
            Some(day) => {
                chrono::NaiveDate::from_yo_opt(year.try_into().ok()?, day.try_into().ok()?)?.to_epoch_days()
            }
            None => time::date_of(year, month.unwrap_or(1), day.unwrap_or(1))?,
        };
        let hour = if is_afternoon && (is_half_day || hour == 0) { hour + 12 } else { hour };
        Some((time::join(date, time::time_of(hour, minute, second, micros)?).ok()?, zone))
    }

    pub fn read_instant(&self, text: &str, zone: &Zone) -> Option<i64> {
        self.read(text).map(|(local, own)| own.as_ref().unwrap_or(zone).instant(local))
    }

    fn take(&self, text: &mut &str, fields: &mut Fields) -> Option<()> {
        for (index, part) in self.0.iter().enumerate() {
            match part {
                Part::Literal(letter) => {
                    *text = text.strip_prefix([
                        *letter,
                        letter.to_ascii_lowercase(),
                        letter.to_ascii_uppercase(),
                    ])?;
                }
                Part::Optional(inner) => {
                    let (mut rest, mut more) = (*text, fields.clone());
                    if inner.take(&mut rest, &mut more).is_some() {
                        (*text, *fields) = (rest, more);
                    }
                }
                Part::Field(letter, count) => {
                    fields.take(text, *letter, *count, self.reserved_digits(index + 1))?
                }
            }
        }
        Some(())
    }

    /// The digits that the numbers from this part on need, where nothing stands between them.
    fn reserved_digits(&self, from: usize) -> usize {
        let width = |part: &Part| match part {
            Part::Field('y' | 'S' | 'D', count @ 2..)
            | Part::Field('M' | 'd' | 'H' | 'h' | 'm' | 's', count @ 2) => Some(*count),
            _ => None,
        };
        self.0[from..].iter().map_while(width).sum()
    }
}

impl Fields {
    fn take(&mut self, text: &mut &str, letter: char, count: usize, reserved: usize) -> Option<()> {
        let available = text.bytes().take_while(u8::is_ascii_digit).count().saturating_sub(reserved);
        let number = |text: &mut &str| take_number(text, count, if count == 1 { available } else { count });
        match (letter, count) {
            ('y', 2) => self.year = Some(2000 + number(text)?),
            ('y', _) if time::skip(text, &['-']) => self.year = Some(-take_number(text, count, 7)?),
            ('y', _) if time::skip(text, &['+']) => self.year = Some(take_number(text, count + 1, 7)?),
            ('y', 3) => self.year = Some(take_number(text, 3, available)?),
            ('y', _) => self.year = Some(number(text)?),
            ('M' | 'L', 3..) => {
                self.month =
                    Some(1 + take_name(text, MONTHS.map(|name| if count == 3 { &name[..3] } else { name }))?)
            }
            ('M' | 'L', _) => self.month = Some(number(text)?),
            ('d', _) => self.day = Some(number(text)?),
            ('D', _) => self.day_of_year = Some(take_number(text, count, 3)?),
            ('a', _) => self.is_afternoon = take_name(text, ["AM", "PM"])? == 1,
            ('H', _) => self.hour = number(text)?,
            ('k', _) => self.hour = number(text).filter(|hour| (1..=24).contains(hour))? % 24,
            ('K', _) => (self.hour, self.is_half_day) = (number(text).filter(|hour| *hour < 12)?, true),
            ('h', _) => {
                (self.hour, self.is_half_day) =
                    (number(text).filter(|hour| (1..=12).contains(hour))? % 12, true)
            }
            ('m', _) => self.minute = number(text)?,
            ('s', _) => self.second = number(text)?,
            ('S', _) => self.micros = (available > 0).then(|| time::take_fraction(text, count))?,
            _ => self.zone = Some(take_zone(text, letter, count)?),
        }
        Some(())
    }
}

fn take_name<const N: usize>(text: &mut &str, names: [&str; N]) -> Option<i64> {
    let index = names
        .iter()
        .position(|name| text.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name)))?;
    *text = &text[names[index].len()..];
    Some(index as i64)
}

fn take_zone(text: &mut &str, letter: char, count: usize) -> Option<Zone> {
    let len = match (letter, count) {
        ('V', _) => text
            .find(|next: char| !next.is_ascii_alphanumeric() && !"/_+-:".contains(next))
            .unwrap_or(text.len()),
        ('X', _) | ('Z', 5) if text.starts_with('Z') => 1,
        ('X' | 'x', 1) => 1 + text.bytes().skip(1).take(4).take_while(u8::is_ascii_digit).count(),
        ('X' | 'x', 3) | (_, 5) => text.get(3..4).filter(|colon| *colon == ":").map(|_| 6)?,
        _ => text.get(3..4).filter(|digit| *digit != ":").map(|_| 5)?,
    };
    let (name, rest) = text.split_at_checked(len)?;
    *text = rest;
    Zone::parse(name).ok()
}

fn write_offset(out: &mut String, letter: char, count: usize, seconds: i64) -> std::fmt::Result {
    let (sign, hours, minutes) =
        (if seconds < 0 { '-' } else { '+' }, seconds.abs() / 3600, seconds.abs() / 60 % 60);
    match (letter, count) {
        ('X', _) | ('Z', 5) if seconds == 0 => out.write_str("Z"),
        ('Z', 4) if seconds == 0 => out.write_str("GMT"),
        ('Z', 4) => write!(out, "GMT{sign}{hours:02}:{minutes:02}"),
        ('X' | 'x', 1) if minutes == 0 => write!(out, "{sign}{hours:02}"),
        ('X' | 'x', 3) | (_, 5) => write!(out, "{sign}{hours:02}:{minutes:02}"),
        _ => write!(out, "{sign}{hours:02}{minutes:02}"),
    }
}
