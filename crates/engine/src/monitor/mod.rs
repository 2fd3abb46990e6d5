//! Turns the driver's events into what people see: `metrics`, the web UI and status (`routes`), a
//! `progress_bar`, and an `event_log` from which `history` shows the same pages later.
//!
//! The scheduler only adds an event to a list. Another thread, or whoever is about to look, works it in.

mod event_log;
pub mod history;
mod metrics;
mod progress_bar;
mod routes;

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant, SystemTime};
use std::{mem, thread};

use firesteel_contract::conf::keys;
use firesteel_contract::{Report, abbreviate, totals};
use firesteel_telemetry::event::{Entry, Event, Header, VERSION, micros};
use firesteel_telemetry::secrets;
use firesteel_ui::History;
use parking_lot::{Mutex, MutexGuard};

use crate::error::During;
use crate::process::Process;
use crate::{Error, Result};
use event_log::EventLog;
use metrics::Metrics;
use progress_bar::ProgressBar;

pub use routes::routes;

const TICK: Duration = Duration::from_millis(200);
const LONGEST_MESSAGE: usize = 4000;

pub struct Monitor {
    start: Instant,
    pending: Mutex<Vec<Entry>>,
    history: Mutex<History>,
    metrics: Metrics,
    log: Option<EventLog>,
    bar: Option<ProgressBar>,
}

impl Monitor {
    /// There is none if nobody could look. `is_application` tells that the process is there for this context.
    pub fn start(process: &Process, is_application: bool) -> Result<Option<Arc<Self>>> {
        let conf = &process.conf;
        let header = Header {
            version: VERSION,
            app_id: process.app_id.clone(),
            name: conf.get(keys::APP_NAME)?,
            started: micros(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()),
            settings: secrets::shown_settings(conf),
        };
        let log = conf.get(keys::EVENT_LOG)?.then(|| EventLog::create(process, &header)).transpose()?;
        let bar = ProgressBar::on_terminal()
            .filter(|_| is_application && conf.get(keys::SHOW_PROGRESS) == Ok(true));
        if log.is_none() && bar.is_none() && !(is_application && conf.get(keys::UI)?) {
            return Ok(None);
        }
        let monitor = Arc::new(Self {
            start: Instant::now(),
            pending: Mutex::default(),
            history: Mutex::new(History::new(header)),
            metrics: Metrics::register(&process.metrics).map_err(Error::application)?,
            log,
            bar,
        });
        let watched = Arc::downgrade(&monitor);
        thread::Builder::new()
            .name("monitor".into())
            .spawn(move || keep_up(&watched))
            .trying_to("start a thread")?;
        Ok(Some(monitor))
    }

    pub fn record(&self, event: Event) {
        let at = micros(self.start.elapsed());
        self.pending.lock().push(Entry { at, event });
    }

    /// Makes way for a line on the terminal.
    pub fn hide_bar(&self) {
        self.bar.iter().for_each(ProgressBar::hide);
    }

    /// The history, with all that has been recorded.
    pub fn history(&self) -> MutexGuard<'_, History> {
        let mut history = self.history.lock();
        let entries = mem::take(&mut *self.pending.lock());
        for mut entry in entries {
            for message in entry.event.messages_mut() {
                *message = abbreviate(&secrets::redacted(message), LONGEST_MESSAGE);
            }
            self.log.iter().for_each(|log| log.append(&entry));
            self.metrics.observe(&entry.event);
            history.apply(entry);
        }
        history.advance(micros(self.start.elapsed()));
        history
    }

    /// Ends the history and the log, and sums them up for the launcher.
    pub fn finish(&self, error: Option<String>) -> Report {
        self.hide_bar();
        self.record(Event::Ended { error });
        let (progress, sums) = {
            let history = self.history();
            (history.progress(), history.sums())
        };
        self.log.iter().for_each(EventLog::flush);
        let tasks = sums.metrics;
        let totals = [
            (totals::SUCCEEDED_TASKS, sums.succeeded as u64),
            (totals::FAILED_TASKS, sums.failed as u64),
            (totals::TASK_MILLISECONDS, tasks.took / 1000),
            (totals::INPUT_BYTES, tasks.input_bytes),
            (totals::OUTPUT_BYTES, tasks.output_bytes),
            (totals::SHUFFLE_READ_BYTES, tasks.shuffle_read_bytes),
            (totals::SHUFFLE_WRITE_BYTES, tasks.shuffle_write_bytes),
            (totals::SPILLED_BYTES, tasks.spilled_bytes),
        ];
        let totals = totals.map(|(name, value)| (name.to_owned(), value as i64)).into();
        Report { progress: Some(progress), totals, ..Report::default() }
    }
}

fn keep_up(monitor: &Weak<Monitor>) {
    loop {
        thread::sleep(TICK);
        let Some(monitor) = monitor.upgrade() else { return };
        let history = monitor.history();
        let oldest = history.running_stages().next().map(|(stage, took, sums)| (stage.clone(), took, sums));
        drop(history);
        monitor.bar.iter().for_each(|bar| bar.show(oldest.as_ref()));
        monitor.log.iter().for_each(EventLog::flush_if_due);
    }
}
