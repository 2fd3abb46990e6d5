use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use firesteel_telemetry::event::{Micros, StageInfo};
use firesteel_ui::Sums;
use indicatif::{ProgressFinish, ProgressStyle};
use parking_lot::Mutex;

/// A stage that ends sooner gets no bar, and a line of the log is left alone for as long.
const CALM: Duration = Duration::from_millis(500);

/// The oldest running stage, on the terminal's last line.
pub struct ProgressBar(Mutex<State>);

struct State {
    drawn: Option<indicatif::ProgressBar>,
    hidden_at: Instant,
}

impl ProgressBar {
    pub fn on_terminal() -> Option<Self> {
        io::stderr().is_terminal().then(|| Self(Mutex::new(State { drawn: None, hidden_at: Instant::now() })))
    }

    pub fn show(&self, stage: Option<&(StageInfo, Micros, Sums)>) {
        let mut state = self.0.lock();
        let is_due = |took| state.hidden_at.elapsed() >= CALM && Duration::from_micros(took) >= CALM;
        let Some((stage, _, sums)) = stage.filter(|(_, took, _)| is_due(*took)) else {
            return state.drawn = None;
        };
        let bar = state.drawn.get_or_insert_with(|| {
            let style = ProgressStyle::with_template(
                "{prefix} {wide_bar} {human_pos}/{human_len} tasks, {msg} running",
            );
            let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
            indicatif::ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear)
        });
        bar.update(|progress| {
            progress.set_len(stage.tasks as u64);
            progress.set_pos(sums.succeeded as u64);
        });
        bar.set_prefix(format!("stage {} ({})", stage.stage, stage.name));
        bar.set_message(sums.running.to_string());
    }

    pub fn hide(&self) {
        *self.0.lock() = State { drawn: None, hidden_at: Instant::now() };
    }
}
