//! An application with something for every page of the UI.

use std::thread;
use std::time::Duration;

use firesteel_engine::{AppResult, Error, SparkContext, StorageLevel};

pub fn run(spark: &SparkContext) -> AppResult {
    spark.set_checkpoint_dir("saved")?;
    let users =
        spark.range(0..2000, 4).key_by(|id| *id).set_name("users").persist(StorageLevel::MemoryAndDisk);
    users.count()?;
    let clicks = spark.range(0..40_000, 24).set_name("clicks").map_chunks(
        "parse",
        (),
        |_, task, partition, chunks| {
            thread::sleep(Duration::from_millis(30 + 7 * (partition as u64 % 5)));
            match (partition, task.attempt()) {
                (9, 0) => Err(Error::application(task.conf().0["showcase.error"].clone())),
                _ => Ok(chunks),
            }
        },
    );
    let visits = clicks.key_by(|click| if click % 3 == 0 { click % 2000 } else { 7 }).join(&users);
    let scored = visits.map_chunks("score", (), |_, _, _, chunks| {
        Ok(Box::new(chunks.inspect(|chunk| {
            thread::sleep(Duration::from_micros(35 * chunk.as_ref().map_or(0, Vec::len) as u64))
        })))
    });
    scored.map(|(user, _)| (user % 50, 1)).reduce_by_key(|a, b| a + b).checkpoint()?.collect()?;
    Ok(())
}
