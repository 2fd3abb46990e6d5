//! `WordCount INPUT [OUTPUT]` prints the ten most frequent words, and saves the counts of all.

use std::cmp::Reverse;

use compact_str::CompactString;
use firesteel_engine::{AppResult, SparkContext};

pub fn run(spark: &SparkContext, arguments: &[String]) -> AppResult {
    let (input, output) = match arguments {
        [input] => (input, None),
        [input, output] => (input, Some(output)),
        _ => return Err("WordCount takes the arguments INPUT [OUTPUT]".into()),
    };
    // A CompactString holds a short word with no allocation.
    let counts = spark
        .text_file(input)?
        .flat_map_into(|line, words| {
            words.extend(line.split_whitespace().map(|word| (CompactString::new(word), 1u64)))
        })
        .reduce_by_key(|a, b| a + b);

    let ranking = counts.map(|(word, count)| ((Reverse(count), word), ())).sort_by_key()?.keys();
    let lines = ranking.map(|(Reverse(count), word)| format!("{word}\t{count}"));
    lines.take(10)?.iter().for_each(|line| println!("{line}"));
    if let Some(output) = output {
        lines.save_as_text_file(output)?;
    }
    Ok(())
}
