//! `PageRank LINKS [ITERATIONS]` prints the ten highest ranks. Each line of the input is a page and a
//! page that it links to. With a place for checkpoints, the ranks are saved every five iterations.

use firesteel_engine::{AppResult, SparkContext, keys};

const DAMPING: f64 = 0.85;
const CHECKPOINT_EVERY: usize = 5;

pub fn run(spark: &SparkContext, arguments: &[String]) -> AppResult {
    let (input, iterations) = match arguments {
        [input] => (input, 10),
        [input, iterations] => (input, super::count(iterations)?),
        _ => return Err("PageRank takes the arguments LINKS [ITERATIONS]".into()),
    };
    let can_checkpoint = spark.conf().get(keys::CHECKPOINT_DIR)?.is_some();
    let lines = spark.text_file(input)?.filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
    let edges = lines.try_map(|line| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [page, target] => Ok((page.to_owned(), target.to_owned())),
        _ => Err(format!("the line {line:?} is not two pages with space between them")),
    });
    let links = edges.group_by_key().cache();

    let mut ranks = links.map_values(|_| 1.0);
    for iteration in 1..=iterations {
        let shares = links.join(&ranks).flat_map(|(page, (targets, rank))| {
            let share = rank / targets.len() as f64;
            // The share of nothing keeps a page that no other links to in the ranking.
            targets.into_iter().map(move |target| (target, share)).chain([(page, 0.0)])
        });
        ranks = shares.reduce_by_key(|a, b| a + b).map_values(|sum| 1.0 - DAMPING + DAMPING * sum);
        if can_checkpoint && iteration % CHECKPOINT_EVERY == 0 {
            ranks.cache().checkpoint()?.count()?;
        }
    }

    let mut ranks = ranks.collect()?;
    ranks.sort_by(|(page, rank), (other_page, other_rank)| {
        other_rank.total_cmp(rank).then(page.cmp(other_page))
    });
    ranks.iter().take(10).for_each(|(page, rank)| println!("{page}\t{rank:.4}"));
    Ok(())
}
