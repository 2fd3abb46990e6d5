//! Numbers as people read them.

use firesteel_telemetry::event::Micros;

pub fn duration(micros: Micros) -> String {
    let seconds = micros / 1_000_000;
    match micros {
        0..1000 => format!("{micros} µs"),
        1000..1_000_000 => format!("{} ms", micros / 1000),
        _ if seconds < 60 => format!("{:.1} s", micros as f64 / 1e6),
        _ if seconds < 3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        _ => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
    }
}

/// Nothing for zero, so that the columns that matter stand out.
pub fn bytes(count: u64) -> String {
    match count.checked_ilog2().map(|bits| bits as usize / 10) {
        None => String::new(),
        Some(0) => format!("{count} B"),
        Some(power) => {
            format!("{:.1} {}iB", count as f64 / (1u64 << (10 * power)) as f64, char::from(b" KMGTPE"[power]))
        }
    }
}

pub fn count(number: usize) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", count(number / 1000), number % 1000) }
}

/// `since_1970` in UTC, to the second.
pub fn time(since_1970: Micros) -> String {
    let time = jiff::Timestamp::from_microsecond(since_1970 as i64).unwrap_or_default();
    time.strftime("%Y-%m-%d %H:%M:%S UTC").to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_size_of_number_gets_its_unit() {
        let durations = [999, 1500, 1_250_001, 61_000_000, 7_260_000_000].map(duration);
        assert_eq!(durations, ["999 µs", "1 ms", "1.3 s", "1 min 1 s", "2 h 1 min"]);
        assert_eq!([0, 1023, 1536, u64::MAX].map(bytes), ["", "1023 B", "1.5 KiB", "16.0 EiB"]);
        assert_eq!([7, 1_002_003].map(count), ["7", "1,002,003"]);
    }
}
