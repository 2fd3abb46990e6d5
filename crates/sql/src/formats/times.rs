//! How CSV and JSON spell dates and times.

use arrow::array::Array;

use super::Options;
use crate::Result;
use crate::types::Type;
use crate::values::pattern::Pattern;
use crate::values::text::{self, Style, Writer};
use crate::values::time::{self, Zone};

/// How dates and times are spelled. With no pattern, they are read as a cast reads them.
pub struct Times {
    zone: Zone,
    date: Option<Pattern>,
    instant: Option<Pattern>,
    local: Option<Pattern>,
}

impl Times {
    pub fn new(Options { zone, given, .. }: &Options) -> Result<Self> {
        let pattern = |text: &Option<String>| text.as_deref().map(Pattern::new).transpose();
        Ok(Self {
            zone: zone.clone(),
            date: pattern(&given.date_pattern)?,
            instant: pattern(&given.timestamp_pattern)?,
            local: pattern(&given.local_pattern)?,
        })
    }

    pub fn date(&self, text: &str) -> Option<i32> {
        self.date
            .as_ref()
            .map_or_else(|| time::parse_date(text), |pattern| Some(time::split(pattern.read(text)?.0).0))
    }

    pub fn instant(&self, text: &str) -> Option<i64> {
        self.instant.as_ref().map_or_else(
            || time::parse_instant(text, &self.zone),
            |pattern| pattern.read_instant(text, &self.zone),
        )
    }

    pub fn local(&self, text: &str) -> Option<i64> {
        let (local, zone) = self
            .local
            .as_ref()
            .map_or_else(|| time::parse_timestamp(text, || None), |pattern| pattern.read(text))?;
        zone.is_none().then_some(local)
    }

    /// Spark's own patterns drop what is below a millisecond. These keep it, where there is any.
    pub fn writer(&self, array: &dyn Array, ty: &Type) -> Result<Writer> {
        let (given, offset, zone) = match ty {
            Type::Date if let Some(pattern) = self.date.clone() => {
                return Ok(text::each(array, move |out, date| {
                    pattern.write(out, time::join(date, 0)?, &Zone::utc())
                }));
            }
            Type::Timestamp => (&self.instant, "XXX", self.zone.clone()),
            Type::TimestampNtz => (&self.local, "", Zone::utc()),
            _ => return text::writer(array, ty, &self.zone, Style::Cast),
        };
        let pattern = |fraction| {
            given
                .clone()
                .map_or_else(|| Pattern::new(&format!("yyyy-MM-dd'T'HH:mm:ss.{fraction}{offset}")), Ok)
        };
        let (coarse, fine) = (pattern("SSS")?, pattern("SSSSSS")?);
        Ok(text::each(array, move |out, at: i64| {
            if at % 1000 == 0 { &coarse } else { &fine }.write(out, at, &zone)
        }))
    }
}
