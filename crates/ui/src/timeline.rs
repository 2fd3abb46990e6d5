//! Draws tasks as bars, with a lane for each core. Bars too thin to tell apart become one, so the picture
//! is as small for a hundred thousand tasks as for a thousand.

use std::collections::BTreeMap;

use firesteel_telemetry::event::Micros;

use crate::format::duration;
use crate::history::Task;

/// Where the lanes start and how long they are, in the picture's units.
const LEFT: f64 = 90.0;
const LENGTH: f64 = 1000.0;
const THIN: f64 = 3.0;
const LANE: usize = 18;
const MOST_LANES: usize = 64;
const TICKS: u64 = 5;

pub struct Timeline {
    pub height: usize,
    pub labels: Vec<(usize, String)>,
    pub ticks: Vec<(f64, String)>,
    pub bars: Vec<Bar>,
    pub hidden_executors: usize,
}

pub struct Bar {
    pub x: f64,
    pub y: usize,
    pub width: f64,
    pub state: &'static str,
    /// Tells neighbouring stages apart.
    pub shade: u64,
    first: Task,
    took: Micros,
    tasks: usize,
}

impl Bar {
    pub fn title(&self) -> String {
        let (info, took) = (self.first.info, duration(self.took));
        match self.tasks {
            1 => format!("Partition {} of stage {}: {took}, {}", info.partition, info.stage, self.state),
            tasks => format!("{tasks} tasks of stage {}: {took}, {}", info.stage, self.state),
        }
    }
}

pub fn of<'a>(tasks: impl Iterator<Item = &'a Task>, now: Micros) -> Timeline {
    let mut tasks = Vec::from_iter(tasks);
    tasks.sort_by_key(|task| task.started);
    let start = tasks.first().map_or(0, |task| task.started);
    let span = tasks.iter().map(|task| task.started + task.took(now) - start).max().unwrap_or(0).max(1);
    let scale = |micros: Micros| micros as f64 * LENGTH / span as f64;

    // Each executor's lanes: when each is free again, and its bars.
    let mut executors = BTreeMap::<u64, Vec<(Micros, Vec<Bar>)>>::new();
    for task in tasks {
        let lanes = executors.entry(task.info.executor).or_default();
        let lane = lanes.iter().position(|(free, _)| *free <= task.started).unwrap_or_else(|| {
            lanes.push((0, Vec::new()));
            lanes.len() - 1
        });
        let ((free, bars), took) = (&mut lanes[lane], task.took(now));
        let (x, width, shade) = (LEFT + scale(task.started - start), scale(took), task.info.stage % 3);
        *free = task.started + took;
        match bars.last_mut().filter(|last| {
            (last.state, last.shade) == (task.state, shade) && x - last.x < THIN && width < THIN
        }) {
            Some(last) => {
                (last.width, last.took, last.tasks) = (x + width - last.x, last.took + took, last.tasks + 1)
            }
            None => bars.push(Bar { x, y: 0, width, state: task.state, shade, first: *task, took, tasks: 1 }),
        }
    }

    let ticks =
        (0..=TICKS).map(|tick| (LEFT + scale(span * tick / TICKS), duration(span * tick / TICKS))).collect();
    let mut timeline =
        Timeline { height: 4, labels: Vec::new(), ticks, bars: Vec::new(), hidden_executors: 0 };
    for (executor, lanes) in executors {
        if timeline.height > MOST_LANES * LANE {
            timeline.hidden_executors += 1;
            continue;
        }
        timeline.labels.push((timeline.height + 12, format!("Executor {executor}")));
        for (_, bars) in lanes {
            let y = timeline.height;
            timeline.bars.extend(bars.into_iter().map(|bar| Bar {
                y,
                width: (bar.width - 0.5).max(0.8),
                ..bar
            }));
            timeline.height += LANE;
        }
        timeline.height += 6;
    }
    timeline
}
