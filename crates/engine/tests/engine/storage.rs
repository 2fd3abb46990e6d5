//! Local tasks share this process's statics, so each test counts its computations in one of its own.

use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use tempfile::tempdir;

use crate::{spark, spark_with};

#[test]
fn a_cached_partition_is_computed_once_until_it_is_unpersisted() {
    static COMPUTED: AtomicUsize = AtomicUsize::new(0);
    let cached = spark().parallelize(0..100, 4).unwrap().map(|_| COMPUTED.fetch_add(1, SeqCst)).cache();
    assert_eq!(
        (cached.union(&cached).count().unwrap(), cached.count().unwrap(), COMPUTED.load(SeqCst)),
        (200, 100, 100)
    );
    cached.unpersist();
    assert_eq!((cached.count().unwrap(), COMPUTED.load(SeqCst)), (100, 200));
}

#[test]
fn a_partition_that_does_not_fit_is_computed_again_whole() {
    static COMPUTED: AtomicUsize = AtomicUsize::new(0);
    let numbers = spark_with([("spark.driver.memory", "1m")]).parallelize(0..100_000, 1).unwrap();
    let cached = numbers.map(|_| COMPUTED.fetch_add(1, SeqCst)).cache();
    assert_eq!(
        (cached.count().unwrap(), cached.count().unwrap(), COMPUTED.load(SeqCst)),
        (100_000, 100_000, 200_000)
    );
}

#[test]
fn shuffle_files_go_with_the_last_dataset_that_could_read_them() {
    let spark = spark_with([("spark.memory.fraction", "0")]);
    let files = || fs::read_dir(spark.temporary_dir()).unwrap().count();
    let shuffled = spark.parallelize(0..100, 3).unwrap().repartition_by(2, |n| n % 2).map(|n| n + 1);
    assert_eq!((shuffled.count().unwrap(), files()), (100, 3));
    drop(shuffled);
    let deadline = Instant::now() + Duration::from_secs(30);
    while files() > 0 {
        assert!(Instant::now() < deadline, "the files are still there");
        std::thread::yield_now();
    }
}

#[test]
fn a_corrupt_shuffle_file_is_computed_again() {
    let spark = spark_with([("spark.memory.fraction", "0")]);
    let shuffled = spark.parallelize(0..100u8, 2).unwrap().repartition_by(1, |_| 0);
    assert_eq!(shuffled.count().unwrap(), 100);
    let file = fs::read_dir(spark.temporary_dir()).unwrap().next().unwrap().unwrap().path();
    fs::write(file, [7; 50]).unwrap();
    assert_eq!(shuffled.collect().unwrap(), Vec::from_iter(0..100));
}

#[test]
fn a_checkpoint_takes_the_place_of_the_lineage() {
    let (spark, folder) = (spark(), tempdir().unwrap());
    let input = folder.path().join("input");
    fs::write(&input, "a\nb\na\n").unwrap();
    spark.set_checkpoint_dir(folder.path()).unwrap();
    let lines = spark.text_file_in(&input, 2).unwrap().checkpoint().unwrap();
    assert_eq!(lines.checkpoint_path(), None);
    assert_eq!(lines.map(|line| line.len()).count().unwrap(), 3);

    fs::remove_file(input).unwrap();
    assert_eq!(lines.collect().unwrap(), ["a", "b", "a"]);
    let path = lines.checkpoint_path().unwrap();
    assert!(path.ends_with(format!("{}/rdd-{}", spark.app_id(), lines.id())));
    let marker = fs::read_to_string(path.join("_COMMITTED")).unwrap();
    assert_eq!(marker, r#"{"version":1,"partitions":2,"record":"alloc::string::String"}"#);
}

#[test]
fn a_checkpoint_with_no_place_to_go_is_refused_at_once() {
    let error = spark().parallelize([1], 1).unwrap().checkpoint().unwrap_err();
    assert!(error.to_string().contains("set spec.checkpoint or spark.checkpoint.dir"), "{error}");
}
