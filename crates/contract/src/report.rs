use serde::{Deserialize, Serialize};

/// What a process tells its launcher as it ends. In a pod this is the termination message.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    /// Why the process failed.
    pub error: String,
}

impl Report {
    /// Kubernetes keeps 4 KiB of a container's termination message, and 12 KiB for a whole pod.
    const LIMIT: usize = 2048;

    /// The report as text that fits a termination message.
    pub fn encode(&self) -> String {
        let mut room = Self::LIMIT;
        loop {
            let text = serde_json::json!({ "error": abbreviate(&self.error, room) }).to_string();
            if text.len() <= Self::LIMIT {
                return text;
            }
            room = room * 9 / 10;
        }
    }

    /// Reads a termination message. One that is not a report, such as the end of a log, is the error itself.
    pub fn decode(message: &str) -> Self {
        serde_json::from_str(message).unwrap_or_else(|_| Self { error: message.trim().to_owned() })
    }
}

/// Cuts the middle out of `text` so that it has at most `limit` bytes. An error's start says what
/// failed and its end says why, so both are kept.
pub fn abbreviate(text: &str, limit: usize) -> String {
    const GAP: &str = " [...] ";
    if text.len() <= limit {
        return text.to_owned();
    }
    let half = limit.saturating_sub(GAP.len()) / 2;
    [&text[..text.floor_char_boundary(half)], GAP, &text[text.ceil_char_boundary(text.len() - half)..]]
        .concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_error_keeps_both_ends_and_stays_readable() {
        let error = format!("start {} end", "é\u{1}\"".repeat(5000));
        let message = Report { error }.encode();
        assert!(message.len() <= Report::LIMIT);
        let error = Report::decode(&message).error;
        assert!(error.starts_with("start é") && error.ends_with("\" end"), "{error}");
    }

    #[test]
    fn plain_text_is_taken_as_the_error() {
        assert_eq!(Report::decode("exec format error\n").error, "exec format error");
    }
}
