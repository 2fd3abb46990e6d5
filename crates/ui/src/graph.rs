//! Lays a job's stages out from left to right, each after those whose shuffles it reads.

use std::collections::{BTreeMap, VecDeque};

use crate::format::{bytes, count, duration};
use crate::history::{Job, Stage};
use crate::{History, Query};

pub const WIDTH: usize = 200;
const GAP: (usize, usize) = (90, 24);
const LINE: usize = 18;
const MOST_LINES: usize = 6;
const MOST_LETTERS: usize = 24;
/// Those nearest to the result are drawn.
const MOST_STAGES: usize = 40;

#[derive(Default)]
pub struct Graph {
    pub width: usize,
    pub height: usize,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

pub struct Node {
    pub x: usize,
    pub y: usize,
    pub height: usize,
    pub title: String,
    pub link: String,
    pub state: &'static str,
    /// Each with its height in the box, and whether it is cached.
    pub operators: Vec<(usize, String, bool)>,
    pub footer: String,
}

pub struct Edge {
    pub path: String,
    pub label: String,
    pub label_at: (usize, usize),
}

pub fn of(history: &History, query: &Query, id: u64, job: &Job) -> Graph {
    let parents = |stage: &Stage| {
        // A shuffle that was lost and written again has had several writers.
        let own = |shuffle: &u64| {
            job.stages
                .iter()
                .rev()
                .find(|own| history.stages.get(own).is_some_and(|own| own.info.writes == Some(*shuffle)))
        };
        let writers =
            stage.info.reads.iter().filter_map(|shuffle| own(shuffle).or(history.writers.get(shuffle)));
        Vec::from_iter(writers.filter_map(|writer| history.stages.get(writer)))
    };
    let mut depths = BTreeMap::<u64, usize>::new();
    let mut queue =
        VecDeque::from_iter(job.stages.first().and_then(|last| Some((history.stages.get(last)?, 0))));
    while let Some((stage, depth)) = queue.pop_front() {
        let known = depths.get(&stage.info.stage);
        if depth < MOST_STAGES && known.map_or(depths.len() < MOST_STAGES, |known| *known < depth) {
            depths.insert(stage.info.stage, depth);
            // What an earlier job left is shown, but not how that job made it.
            queue.extend(
                parents(stage).into_iter().filter(|_| stage.info.job == id).map(|parent| (parent, depth + 1)),
            );
        }
    }

    let columns = depths.values().max().map_or(0, |deepest| deepest + 1);
    let (mut filled, mut nodes) = (vec![1; columns], BTreeMap::new());
    for (stage, depth) in &depths {
        let column = columns - 1 - depth;
        let node =
            node(history, query, &history.stages[stage], id, (1 + column * (WIDTH + GAP.0), filled[column]));
        filled[column] += node.height + GAP.1;
        nodes.insert(*stage, node);
    }
    let mut edges = Vec::new();
    for (stage, to) in &nodes {
        let drawn = parents(&history.stages[stage])
            .into_iter()
            .filter_map(|parent| Some((parent, nodes.get(&parent.info.stage)?)));
        edges.extend(drawn.map(|(parent, from)| edge(from, to, parent.sums.metrics.shuffle_write_bytes)));
    }
    let (width, height) = (
        (columns * (WIDTH + GAP.0)).saturating_sub(GAP.0) + 2,
        filled.into_iter().max().unwrap_or(GAP.1) + 2 - GAP.1,
    );
    Graph { width, height, nodes: nodes.into_values().collect(), edges }
}

fn node(history: &History, query: &Query, stage: &Stage, job: u64, (x, y): (usize, usize)) -> Node {
    let (info, is_reused) = (&stage.info, stage.info.job != job && stage.ended.is_some());
    let shown = info.operators.iter().skip(info.operators.len().saturating_sub(MOST_LINES)).zip(0..);
    let operators: Vec<_> = shown
        .map(|(operator, line)| {
            (48 + line * LINE, operator.name.chars().take(MOST_LETTERS).collect(), operator.is_cached)
        })
        .collect();
    let tasks = format!(
        "{} / {} tasks, {}",
        count(stage.sums.succeeded),
        count(info.tasks),
        duration(stage.took(history.now))
    );
    Node {
        x,
        y,
        height: 62 + operators.len() * LINE,
        title: format!("Stage {}", info.stage),
        link: query.stage(info.stage),
        state: if is_reused { "reused" } else { stage.state(history) },
        operators,
        footer: if is_reused { format!("from job {}", info.job) } else { tasks },
    }
}

fn edge(from: &Node, to: &Node, shuffled: u64) -> Edge {
    let ((x0, y0), (x1, y1)) = ((from.x + WIDTH, from.y + from.height / 2), (to.x, to.y + to.height / 2));
    let bend = x1.saturating_sub(GAP.0);
    let path = format!("M{x0} {y0}H{bend}C{0} {y0} {0} {y1} {x1} {y1}", bend + GAP.0 / 2);
    Edge { path, label: bytes(shuffled), label_at: (x0 + 6, if y1 < y0 { y0 + 15 } else { y0 - 6 }) }
}
