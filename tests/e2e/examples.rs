//! The manifests in `manifests/`, and their right answers, worked out here without the engine.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs;

use itertools::Itertools;

use crate::repository;
use crate::sandbox::{Sandbox, names};

pub fn manifest(name: &str) -> String {
    repository().join(format!("manifests/{name}.yaml")).display().to_string()
}

fn data(name: &str) -> String {
    fs::read_to_string(repository().join("manifests/data").join(name)).unwrap()
}

pub fn top_words(count: usize) -> String {
    let (text, mut counts) = (data("fire.txt"), BTreeMap::new());
    text.split_whitespace().for_each(|word| *counts.entry(word).or_insert(0) += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, count)| Reverse(*count));
    counts.iter().take(count).map(|(word, count)| format!("{word}\t{count}\n")).collect()
}

pub fn link_counts() -> String {
    let text = data("links.txt");
    let counts = text.lines().skip(1).map(|line| line.split_once(' ').unwrap().1).counts();
    let rows = counts
        .into_iter()
        .filter(|(_, count)| *count >= 2)
        .sorted()
        .map(|(page, count)| format!("{page},{count}\n"));
    format!("target,links\n{}", String::from_iter(rows))
}

pub fn page_ranks() -> String {
    let text = data("links.txt");
    let links: Vec<_> = text.lines().skip(1).map(|line| line.split_once(' ').unwrap()).collect();
    let mut ranks: BTreeMap<_, f64> = links.iter().map(|(page, _)| (*page, 1.0)).collect();
    for _ in 0..20 {
        let share =
            |source: &str| ranks[source] / links.iter().filter(|(page, _)| *page == source).count() as f64;
        let received = |page: &str| {
            links.iter().filter(|(_, target)| *target == page).map(|(source, _)| share(source)).sum::<f64>()
        };
        ranks = ranks.keys().map(|page| (*page, 0.15 + 0.85 * received(page))).collect();
    }
    let mut ranks = Vec::from_iter(ranks);
    ranks.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    ranks.iter().map(|(page, rank)| format!("{page}\t{rank:.4}\n")).collect()
}

/// The fits are those of plain R.
pub fn r_job() -> String {
    format!(
        "degree 1: R squared is 0.753\ndegree 2: R squared is 0.819\ndegree 3: R squared is 0.819\n{}",
        top_words(3)
    )
}

/// These are the answers of plain R too.
pub const R_MODELS: &str = "\
+----+---------+-------------+
|diet|weighings|grams_per_day|
+----+---------+-------------+
|   1|      220|         6.84|
|   2|      120|         8.61|
|   3|      120|        11.42|
|   4|      118|         9.71|
+----+---------+-------------+
";
/// What plain R prints, with `lapply`.
pub const R_SEARCH: &str = "best of 14: span 0.6, degree 2, error 0.377\n";

#[test]
fn word_count_runs_with_no_cluster() {
    assert_eq!(Sandbox::new().firesteel(&["run", &manifest("word-count")]).output(), top_words(10));
}

#[test]
fn page_rank_runs_with_no_cluster_and_leaves_its_checkpoints() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox.firesteel(&["run", &manifest("page-rank"), "--checkpoint-dir", "saved"]).output(),
        page_ranks()
    );
    let attempt = (0..3).fold(sandbox.path("saved"), |folder, _| folder.join(&names(&folder)[0]));
    assert_eq!(names(&attempt).len(), 4);
    for checkpoint in names(&attempt) {
        assert_eq!(names(&attempt.join(checkpoint)), ["_COMMITTED", "part-00000", "part-00001"]);
    }
}

#[test]
#[ignore = "needs R with SparkR"]
fn the_r_job_and_its_kin_run_with_no_cluster() {
    assert_eq!(Sandbox::new().firesteel(&["run", &manifest("r-job")]).output(), r_job());
    assert_eq!(
        Sandbox::new().firesteel(&["run", &manifest("r-models"), "--checkpoint-dir", "saved"]).output(),
        R_MODELS
    );
    assert_eq!(Sandbox::new().firesteel(&["run", &manifest("r-search")]).output(), R_SEARCH);
}

#[test]
fn spark_pi_is_picked_by_its_class() {
    assert_eq!(
        Sandbox::new().firesteel(&["submit", "--class", "SparkPi", "3"]).output(),
        "Pi is roughly 3.141593\n"
    );
}

#[test]
fn the_sql_job_counts_links() {
    assert_eq!(Sandbox::new().firesteel(&["run", &manifest("sql-job")]).output(), link_counts());
}
