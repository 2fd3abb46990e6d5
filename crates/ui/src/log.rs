use firesteel_telemetry::event::{Header, VERSION};
use serde::Deserialize;

use crate::History;

impl History {
    /// Replays an event log: the lines of its files, in order. An error says which is at fault.
    pub fn read(lines: impl Iterator<Item = Result<String, String>>) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let mut history = None::<Self>;
        for (line, number) in lines.zip(1..) {
            let fault = |error: &dyn ToString| {
                format!("line {number} of the event log is damaged: {}", error.to_string())
            };
            let line = line?;
            if line.trim().is_empty() {
                continue;
            }
            if let Some(history) = &mut history {
                history.apply(serde_json::from_str(&line).map_err(|error| fault(&error))?);
                continue;
            }
            let Versioned { version } = serde_json::from_str(&line).map_err(|error| fault(&error))?;
            if !(1..=VERSION).contains(&version) {
                return Err(format!(
                    "the event log has format version {version}, and this release reads up to {VERSION}"
                ));
            }
            history = Some(Self::new(serde_json::from_str::<Header>(&line).map_err(|error| fault(&error))?));
        }
        history.ok_or_else(|| "the event log is empty".to_owned())
    }
}
