use std::fs;
use std::io::Read;
use std::path::Path;

use firesteel_engine::{Compression, Output};
use proptest::prelude::*;
use tempfile::tempdir;

use crate::{seeded, sorted, spark, spark_with};

fn names(folder: &Path) -> Vec<String> {
    sorted(
        fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect(),
    )
}

fn lines(bytes: &[u8], partitions: usize) -> Vec<String> {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("text"), bytes).unwrap();
    spark().text_file_in(folder.path(), partitions).unwrap().collect().unwrap()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn splits_never_lose_or_repeat_a_line(text in "[aé\r\n]{0,60}", partitions in 1..90usize) {
        let normal = text.replace("\r\n", "\n").replace('\r', "\n");
        prop_assert_eq!(lines(text.as_bytes(), partitions), normal.lines().collect::<Vec<_>>());
    }
}

#[test]
fn a_line_ending_may_straddle_two_blocks() {
    for len in [65_534, 65_535, 65_536, 300_000] {
        let long = "x".repeat(len);
        for partitions in [1, 3] {
            assert_eq!(lines(format!("{long}\r\nend\r\n").as_bytes(), partitions), [&long, "end"]);
        }
    }
}

#[test]
fn a_byte_order_mark_is_dropped_and_bad_bytes_are_replaced() {
    assert_eq!(lines(b"\xef\xbb\xbffirst\nbad \xff\n", 7), ["first", "bad \u{fffd}"]);
}

#[test]
fn folders_globs_and_lists_are_read_in_order() {
    let (spark, folder) = (spark(), tempdir().unwrap());
    for name in ["b.txt", "a.txt", "c,[1].log", "_SUCCESS", ".a.txt.crc"] {
        fs::write(folder.path().join(name), name).unwrap();
    }
    let read = |pattern: &str| {
        spark.text_file(pattern.replace('@', folder.path().to_str().unwrap())).unwrap().collect().unwrap()
    };
    assert_eq!(read("@"), ["a.txt", "b.txt", "c,[1].log"]);
    assert_eq!(read("file://@/*.txt"), ["a.txt", "b.txt"]);
    assert_eq!(read("@/{b,z}.t?t,@/[!b].txt"), ["b.txt", "a.txt"]);
    assert_eq!(read("@/b.txt,@/a.txt"), ["b.txt", "a.txt"]);
    assert_eq!(read("@/c,[1].log"), ["c,[1].log"]);
}

#[test]
fn a_compressed_file_is_read_through_all_its_members_or_not_at_all() {
    let (spark, folder) = (spark(), tempdir().unwrap());
    let text: String = (0..50_000).map(|n| format!("{n}\r\n")).collect();
    let mut gzip = Vec::new();
    flate2::read::GzEncoder::new(text.as_bytes(), flate2::Compression::fast())
        .read_to_end(&mut gzip)
        .unwrap();
    for (name, member) in [("logs.GZ", gzip), ("logs.zst", zstd::encode_all(text.as_bytes(), 1).unwrap())] {
        let path = folder.path().join(name);
        let read = |bytes: &[u8]| {
            fs::write(&path, bytes).unwrap();
            spark.text_file_in(&path, 4).unwrap().collect()
        };
        assert!(read(&member.repeat(2)).unwrap().iter().eq(text.repeat(2).lines()));
        assert!(read(&[]).unwrap().is_empty());
        for damaged in [&member[..member.len() - 1], &member[..member.len() / 2], text.as_bytes()] {
            assert!(read(damaged).is_err_and(|error| error.to_string().contains(name)));
        }
    }
}

#[test]
fn input_that_cannot_be_read_as_text_is_refused_with_the_cause() {
    let (spark, folder) = (spark(), tempdir().unwrap());
    fs::create_dir_all(folder.path().join("outer/inner")).unwrap();
    fs::write(folder.path().join("logs.BZ2"), "").unwrap();
    for (path, cause) in [
        (folder.path().join("missing"), "missing: no such file or folder"),
        (folder.path().join("outer"), "inner: this is not a regular file"),
        (folder.path().join("logs.BZ2"), "reading .bz2 files is not supported"),
        ("hdfs://node/key".into(), "hdfs:// is not supported"),
    ] {
        let error = spark.text_file(path).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn output_has_a_file_for_each_partition_and_is_never_overwritten() {
    let folder = tempdir().unwrap();
    let (numbers, output) = (spark().parallelize(1..=3, 2).unwrap(), folder.path().join("new/out"));
    numbers.save_as_text_file(&output).unwrap();
    let error = numbers.map(|n| n * 10).save_as_text_file(&output).unwrap_err();
    assert!(
        error.to_string().ends_with("out: it already exists; remove it or choose another path"),
        "{error}"
    );
    assert_eq!(names(&folder.path().join("new")), ["out"]);
    assert_eq!(names(&output), ["_SUCCESS", "part-00000", "part-00001"]);
    assert_eq!(fs::read_to_string(output.join("part-00001")).unwrap(), "2\n3\n");
}

#[test]
fn overwriting_replaces_only_a_jobs_output_and_only_on_success() {
    let (spark, folder) = (spark(), tempdir().unwrap());
    let output = folder.path().join("out");
    let (replace, read) = (|| Output::from(&output).overwrite(), || spark.text_file(&output).unwrap());
    spark.range(0..3, 3).save_as_text_file(replace()).unwrap();
    assert!(spark.range(0..3, 3).try_map(|_| Err::<u8, _>("bad")).save_as_text_file(replace()).is_err());
    read().coalesce(1).map(|line| line + "!").save_as_text_file(replace()).unwrap();
    assert_eq!(
        (read().collect().unwrap(), names(&output).len()),
        (["0!", "1!", "2!"].map(String::from).into(), 2)
    );

    for other in [folder.path(), &output.join("part-00000")] {
        let error = read().save_as_text_file(Output::from(other).overwrite()).unwrap_err().to_string();
        assert!(error.ends_with("it is not the output of a job, so it is not overwritten"), "{error}");
    }
    spark_with([("spark.hadoop.validateOutputSpecs", "false")])
        .range(7..8, 1)
        .save_as_text_file(&output)
        .unwrap();
    assert_eq!((read().collect().unwrap(), names(folder.path())), (vec!["7".into()], vec!["out".into()]));
}

#[test]
fn compressed_output_reads_back_by_the_line_and_by_the_file() {
    let (spark, folder) = (spark(), tempdir().unwrap());
    for (compression, name) in [(Compression::Gzip, "part-00001.gz"), (Compression::Zstd, "part-00001.zst")] {
        let output = Output::from(folder.path()).overwrite().compressed(compression);
        spark.range(0..4, 2).save_as_text_file(output).unwrap();
        assert_eq!(spark.text_file(folder.path()).unwrap().collect().unwrap(), ["0", "1", "2", "3"]);
        let files = spark.whole_text_files(folder.path()).unwrap().collect().unwrap();
        assert_eq!(files[1], (folder.path().join(name).display().to_string(), "2\n3\n".into()));
    }
}

#[test]
fn a_job_that_fails_leaves_no_output() {
    let folder = tempdir().unwrap();
    let numbers = spark().parallelize(0..4, 4).unwrap().try_map(|n| if n == 3 { Err("bad") } else { Ok(n) });
    assert!(numbers.save_as_text_file(folder.path().join("out")).is_err());
    assert_eq!(names(folder.path()), [""; 0]);
}

#[test]
fn the_temporary_folder_goes_with_the_context() {
    let folder = spark().temporary_dir().to_owned();
    assert!(folder.parent().unwrap().exists() && !folder.exists());
}
