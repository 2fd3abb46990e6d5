//! Writes an attempt's events into a folder of numbered files. S3 cannot append, so the last file is
//! written anew each time until it is full. Each is replaced in one step, and is never seen torn.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use firesteel_contract::conf::keys;
use firesteel_telemetry::event::Header;
use parking_lot::Mutex;
use serde::Serialize;

use crate::error::During;
use crate::files::location;
use crate::files::store::Store;
use crate::process::Process;
use crate::{Error, Result};

/// Ends the name of an attempt's folder.
pub const EXTENSION: &str = "events";

/// The most that a killed driver's log lacks.
const INTERVAL: Duration = Duration::from_secs(2);
const FILE_BYTES: usize = 1 << 20;
/// While the store fails, events wait. At this size the log is given up, so that the job can go on.
const BACKLOG_BYTES: usize = 128 << 20;

pub struct EventLog {
    store: Arc<dyn Store>,
    folder: PathBuf,
    /// The lines that are in no file yet. There are none once the log is given up.
    lines: Mutex<Option<Vec<u8>>>,
    last: Mutex<LastFile>,
}

struct LastFile {
    number: usize,
    content: Vec<u8>,
    written_len: usize,
    tried_at: Instant,
}

pub fn file_name(number: usize) -> String {
    format!("{number:08}.jsonl")
}

impl EventLog {
    /// Writes the first line at once, so that a folder that cannot be used fails the start.
    pub fn create(process: &Process, header: &Header) -> Result<Self> {
        let conf = &process.conf;
        let root = conf
            .get(keys::EVENT_LOG_DIR)?
            .or(conf.get(keys::CHECKPOINT_DIR)?.map(|folder| folder.join("events")));
        let nowhere = || {
            Error::application(format!("the event log needs {} or spec.checkpoint", keys::EVENT_LOG_DIR.name))
        };
        let folder = location::for_output(
            process,
            &root.ok_or_else(nowhere)?.join(format!("{}.{EXTENSION}", header.app_id)),
        )?;
        if process.stores.find(&folder)?.is_some() {
            return Err(Error::path(folder, "an application with this id has its event log there"));
        }
        let last = LastFile { number: 0, content: Vec::new(), written_len: 0, tried_at: Instant::now() };
        let log = Self {
            store: process.stores.of(&folder)?,
            folder,
            lines: Mutex::new(Some(Vec::new())),
            last: Mutex::new(last),
        };
        log.append(header);
        log.write().map(|()| log)
    }

    pub fn flush_if_due(&self) {
        let is_full = self.lines.lock().as_ref().is_some_and(|lines| lines.len() >= 4 * FILE_BYTES);
        if is_full || self.last.lock().tried_at.elapsed() >= INTERVAL {
            self.flush();
        }
    }

    pub fn flush(&self) {
        self.write().unwrap_or_else(|error| tracing::warn!("the event log is behind: {error}"));
    }

    pub fn append(&self, value: &impl Serialize) {
        if let Some(lines) = &mut *self.lines.lock()
            && serde_json::to_writer(&mut *lines, value).is_ok()
        {
            lines.push(b'\n');
        }
    }

    fn write(&self) -> Result<()> {
        let mut last = self.last.lock();
        last.tried_at = Instant::now();
        self.lines.lock().iter_mut().for_each(|lines| last.content.append(lines));
        if last.content.len() == last.written_len {
            return Ok(());
        }
        let path = self.folder.join(file_name(last.number));
        if let Err(error) = self.store.put(&path, &last.content).on_path("write", &path) {
            if last.content.len() > BACKLOG_BYTES {
                (*self.lines.lock(), last.content, last.written_len) = (None, Vec::new(), 0);
                tracing::error!("the event log is given up");
            }
            return Err(error);
        }
        if last.content.len() >= FILE_BYTES {
            (last.number, last.content) = (last.number + 1, Vec::new());
        }
        last.written_len = last.content.len();
        Ok(())
    }
}
