//! Local tasks share this process's statics, so each test counts its computations in one of its own.

use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use firesteel_engine::StorageLevel::{
    self, DiskOnly, External, MemoryAndDisk, MemoryAndDiskSer, MemoryOnly, MemoryOnlySer,
};
use firesteel_engine::{Accumulator, Rdd, SparkContext};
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

/// Whether a second job computes nothing. Both must find the same records.
fn is_kept(rdd: &Rdd<i64>, computed: &Accumulator<u64>) -> bool {
    let (first, before) = (rdd.collect().unwrap(), computed.value().unwrap());
    assert!(first.iter().copied().eq(0..first.len() as i64) && first == rdd.collect().unwrap());
    computed.value().unwrap() == before
}

fn counted(spark: &SparkContext, len: i64, level: StorageLevel) -> (Rdd<i64>, Accumulator<u64>) {
    let computed = spark.accumulator();
    let numbers = spark.range(0..len, 1).map_with(computed.clone(), |computed, n| {
        computed.add(1);
        n
    });
    (numbers.persist(level), computed)
}

#[test]
fn a_partition_that_does_not_fit_is_kept_only_by_the_levels_with_a_disk() {
    for (level, has_disk) in [
        (MemoryOnly, false),
        (MemoryOnlySer, false),
        (MemoryAndDisk, true),
        (MemoryAndDiskSer, true),
        (DiskOnly, true),
    ] {
        let spark = spark_with([("spark.driver.memory", "1m")]);
        for (len, expected) in [(100, true), (300_000, has_disk)] {
            let (rdd, computed) = counted(&spark, len, level);
            assert_eq!(is_kept(&rdd, &computed), expected, "{len} records at {level:?}");
        }
    }
}

#[test]
fn the_partition_that_was_used_longest_ago_makes_room() {
    for (level, times) in [(MemoryOnly, 2), (MemoryAndDisk, 1)] {
        // There is room for two of the three.
        let spark = spark_with([("spark.driver.memory", "1m")]);
        let datasets = [(); 3].map(|()| counted(&spark, 15_000, level));
        for index in [0, 1, 0, 2, 0, 1] {
            assert_eq!(datasets[index].0.sum().unwrap(), (0..15_000).sum::<i64>());
        }
        assert_eq!(datasets.map(|(_, computed)| computed.value().unwrap() / 15_000), [1, times, 1]);
    }
}

#[test]
fn shuffle_output_goes_to_disk_to_make_room_for_the_cache() {
    let spark = spark_with([("spark.driver.memory", "1m")]);
    let shuffled = spark.range(0..100_000, 4).repartition(2);
    let sum = shuffled.sum().unwrap();
    let (rdd, computed) = counted(&spark, 30_000, MemoryOnly);
    assert!(is_kept(&rdd, &computed));
    assert_eq!(shuffled.sum().unwrap(), sum);
}

#[test]
fn tasks_that_need_the_same_missing_block_wait_for_the_one_that_computes_it() {
    let spark = spark();
    let (rdd, computed) = counted(&spark, 200_000, MemoryOnly);
    assert_eq!((rdd.union(&rdd).union(&rdd).count().unwrap(), computed.value().unwrap()), (600_000, 200_000));
}

#[test]
fn a_damaged_block_fails_one_job_by_name_and_is_then_computed_again() {
    for (level, within) in [(DiskOnly, "block-*"), (External, "*/rdd-*/0/records")] {
        let store = tempdir().unwrap();
        let spark = spark_with([("spark.externalBlockStore.url", store.path().to_str().unwrap())]);
        let (rdd, computed) = counted(&spark, 100, level);
        assert!(is_kept(&rdd, &computed));
        let folder = if level == External { store.path() } else { spark.temporary_dir() };
        let (path, bytes) = spark.binary_files(folder.join(within)).unwrap().first().unwrap().unwrap();
        fs::write(path, &bytes[..bytes.len() - 20]).unwrap();
        assert!(rdd.count().unwrap_err().to_string().ends_with("damaged or cut short"));
        assert_eq!((rdd.count().unwrap(), computed.value().unwrap()), (100, 200));
    }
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
    assert!(marker.starts_with(r#"{"version":1,"record":"alloc::string::String","parts":[["#), "{marker}");
}

#[test]
fn a_checkpoint_with_no_place_to_go_is_refused_at_once() {
    let error = spark().parallelize([1], 1).unwrap().checkpoint().unwrap_err();
    assert!(error.to_string().contains("set spec.checkpoint or spark.checkpoint.dir"), "{error}");
}

#[test]
fn a_checkpoint_that_is_damaged_once_its_lineage_is_gone_fails_by_name() {
    let spark = spark();
    spark.set_checkpoint_dir(spark.temporary_dir()).unwrap();
    let numbers = spark.range(0..100, 1).checkpoint().unwrap();
    numbers.count().unwrap();
    let part = numbers.checkpoint_path().unwrap().join("part-00000");
    let mut bytes = fs::read(&part).unwrap();
    bytes[40] ^= 1;
    fs::write(&part, bytes).unwrap();
    assert!(
        numbers
            .count()
            .unwrap_err()
            .to_string()
            .ends_with("part-00000: the file of records is damaged or cut short")
    );
}

/// A folder that format version 1 wrote. It must open in every release.
#[test]
fn a_version_1_checkpoint_opens() {
    let records = spark()
        .object_file::<(String, serde_json::Value)>("tests/objects-v1")
        .unwrap()
        .glom()
        .collect()
        .unwrap();
    assert_eq!(records, [vec![], vec![("é".to_owned(), serde_json::json!({"a": [1]}))]]);
}

#[test]
fn saved_objects_open_only_whole_and_as_their_own_type() {
    let (spark, folder) = (spark(), tempdir().unwrap());
    let (path, pairs) = (folder.path().join("pairs"), vec![(1u8, "a".to_owned()), (2, "b".to_owned())]);
    spark.parallelize(pairs.clone(), 2).unwrap().save_as_object_file(&path).unwrap();
    assert_eq!(spark.object_file::<(u8, String)>(&path).unwrap().collect().unwrap(), pairs);

    let error = spark.object_file::<(u8, Vec<u8>)>(&path).unwrap_err().to_string();
    assert!(error.ends_with("it holds records of (u8, String), not of (u8, Vec<u8>)"), "{error}");
    for lost in ["part-00001", "_COMMITTED"] {
        fs::remove_file(path.join(lost)).unwrap();
        let error = spark.object_file::<(u8, String)>(&path).unwrap_err().to_string();
        assert!(error.contains(lost), "{error}");
    }
}
