//! Reading and writing tables.

use std::fs;
use std::path::Path;

use firesteel_sql::{SaveMode, Session};

use super::spark::{self, assert_same, ours};
use super::{rows, run, session};
use crate::assert_contains;
use crate::sandbox::names;

const FLAT: &str = r#"SELECT * FROM VALUES
    (1Y, 2, 3000000000L, 1.5F, double('nan'), true, 'a,b \"q\" é\\', DATE '2024-02-29', TIMESTAMP '2024-02-29 01:02:03.123456', 'x/y=1'),
    (-1Y, NULL, -1L, NULL, 1e-7, false, ' padded ', DATE '1950-01-01', TIMESTAMP '1969-12-31 23:59:59', NULL),
    (NULL, 0, NULL, 0F, double('-inf'), NULL, NULL, NULL, NULL, 'z') t(y, i, l, f, d, b, s, day, at, part)"#;
const RICH: &str = "1.25 AS small, CAST('1e25' AS DECIMAL(38, 10)) AS wide, x'00ff' AS bytes, array(struct(i AS n, array(s) AS texts)) AS nested, map('k', at) AS pairs";

#[test]
#[ignore = "needs Apache Spark"]
fn spark_reads_what_we_write_and_we_read_what_it_writes() {
    let (folder, session) = (tempfile::tempdir().unwrap(), session(&[]));
    let rich = format!("SELECT {RICH}, * FROM ({FLAT})");
    let cases = [
        ("parquet", "compression 'zstd'", &*rich, &*rich),
        ("json", "compression 'gzip'", &rich, &rich),
        ("orc", "compression 'snappy'", FLAT, &rich),
        ("csv", "header true, inferSchema true", FLAT, FLAT),
        (
            "text",
            "wholetext false",
            &format!("SELECT s, part FROM ({FLAT})"),
            &format!("SELECT s, part FROM ({FLAT})"),
        ),
    ];
    let (mut writes, mut reads) = (Vec::new(), Vec::new());
    for (format, options, our_rows, their_rows) in cases {
        let path = |writer: &str| folder.path().join(format!("{writer}_{format}")).display().to_string();
        let write = |writer, rows| {
            format!(
                "CREATE TABLE {writer}_{format} USING {format} OPTIONS ({options}) PARTITIONED BY (part) LOCATION '{}' AS {rows}",
                path(writer)
            )
        };
        run(&session, &write("ours", our_rows));
        writes.push(write("theirs", their_rows));
        for writer in ["ours", "theirs"] {
            reads.push(format!(
                "CREATE OR REPLACE TEMPORARY VIEW t USING {format} OPTIONS ({options}, path '{}')",
                path(writer)
            ));
            reads.push("SELECT * FROM t".into());
        }
    }
    let mut theirs = spark::parse(&spark::run(&[&writes[..], &reads, std::slice::from_ref(&rich)].concat()));
    theirs.iter().for_each(|answer| assert!(answer.is_ok(), "{answer:?}"));
    assert_same(&session, &reads, &theirs[writes.len()..]);
    assert_same(&session, &["SELECT * FROM ours_parquet".into()], &[theirs.pop().unwrap()]);
}

#[test]
fn what_is_written_reads_back_with_its_schema_in_splits_of_any_size() {
    let folder = tempfile::tempdir().unwrap();
    let session = session(&[
        ("spark.sql.warehouse.dir", folder.path().to_str().unwrap()),
        ("spark.sql.files.maxPartitionBytes", "50"),
        ("spark.sql.session.timeZone", "Asia/Tokyo"),
    ]);
    for format in ["parquet", "orc", "json", "csv"] {
        run(&session, &format!("CREATE TABLE {format}_t USING {format} AS {FLAT}"));
        assert_same(&session, &[format!("SELECT * FROM {format}_t")], &[ours(&session, FLAT)]);
    }
}

fn read(format: &str, content: &[u8], options: &[(&str, &str)], schema: &str) -> Result<String, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, content).unwrap();
    let session = session(&[]);
    let reader = options.iter().fold(session.read(format), |reader, (key, value)| reader.option(key, value));
    let reader = if schema.is_empty() { reader } else { reader.schema(schema).unwrap() };
    reader.load(&file).and_then(|frame| frame.create_temp_view("t")).map_err(|error| error.to_string())?;
    ours(&session, "SELECT * FROM t")
        .map(|table| format!("{} {}", table.types.join(","), super::text(&table)))
}

#[test]
fn a_csv_file_as_people_save_it_gives_the_same_rows_or_names_the_option() {
    let usual = [("header", "true"), ("inferSchema", "true")];
    let utf16 = Vec::from_iter("\u{feff}id,name\n1,a b\n2,é\n".encode_utf16().flat_map(u16::to_le_bytes));
    let cases: [(&[u8], _); 8] = [
        ("id,name\n1,a b\n2,é".as_bytes(), None),
        ("\u{feff}id,name\r\n\r\n\"1\",\"a b\"\r\n2,é\r\n\r\n".as_bytes(), None),
        ("id;name\n1;a b\n2;é\n".as_bytes(), Some(("sep", ";"))),
        ("id\tname\n1\ta b\n2\té\n".as_bytes(), Some(("sep", "\\t"))),
        ("Staff\n\nid,name\n1,a b\n2,é\n".as_bytes(), Some(("skipRows", "1"))),
        ("Staff,\nid,name\n1,a b\n2,é\n".as_bytes(), Some(("skipRows", "1"))),
        (b"id,name\n1,a b\n2,\xe9\n", Some(("encoding", "windows-1252"))),
        (&utf16, Some(("encoding", "UTF-16"))),
    ];
    for (content, option) in cases {
        option
            .iter()
            .for_each(|(key, _)| assert_contains(read("csv", content, &usual, "").unwrap_err(), key));
        assert_eq!(
            read("csv", content, &Vec::from_iter(usual.into_iter().chain(option)), "").unwrap(),
            "int,string 1,a b; 2,é"
        );
    }
    let broken = b"1,\"a\r\n\r\n\"\"b\"\"\"\n";
    assert_contains(
        read("csv", broken, &[], "").unwrap_err(),
        "line 1: a quote is not closed; if values hold line breaks, set the option multiLine",
    );
    assert_eq!(read("csv", broken, &[("multiLine", "true")], "").unwrap(), "string,string 1,a\n\n\"b\"");
    assert_eq!(
        read("csv", b"\"C:\\dir\\\",x\n", &[("escape", "\"")], "").unwrap(),
        "string,string C:\\dir\\,x"
    );
    assert_contains(read("csv", b"1", &[("heder", "true")], "").unwrap_err(), "did you mean `header`");
}

#[test]
fn a_value_that_does_not_fit_fails_with_its_place_unless_the_mode_says_otherwise() {
    for (format, content) in [
        ("csv", "1,a\n\nx,b\n3,c\n"),
        ("json", "{\"n\":1,\"s\":\"a\"}\n\n{\"n\":\"x\",\"s\":\"b\"}\n{'s':'c','n':3}\n"),
    ] {
        let with = |options: &[(&str, &str)], schema| read(format, content.as_bytes(), options, schema);
        assert_contains(with(&[], "n INT, s STRING").unwrap_err(), ": line 3: column `n`: \"x\" is no INT");
        assert_eq!(
            with(&[("mode", "permissive")], "n INT, s STRING").unwrap(),
            "int,string 1,a; NULL,b; 3,c"
        );
        assert_eq!(with(&[("mode", "DROPMALFORMED")], "n INT, s STRING").unwrap(), "int,string 1,a; 3,c");
        assert_contains(
            with(&[("mode", "PERMISSIVE")], "n INT, s STRING, _corrupt_record STRING").unwrap(),
            content.lines().nth(2).unwrap(),
        );
    }
    let pretty = "\u{feff}[\n {\"n\": 1},\n {\"n\": 2.5, \"a\": [null]}\n]".as_bytes();
    assert_contains(read("json", pretty, &[], "").unwrap_err(), "multiLine");
    assert_eq!(
        read("json", pretty, &[("multiLine", "true")], "").unwrap(),
        "array<string>,double NULL,1.0; [null],2.5"
    );
    assert_contains(read("csv", b"31/01/2024", &[], "d DATE").unwrap_err(), "dateFormat");
    assert_contains(read("parquet", b"id,name\n1,a\n", &[], "").unwrap_err(), "this is not Parquet");
}

/// `root` may be in S3.
pub fn check_tables(session: &Session, root: &str) {
    run(
        session,
        &format!(
            "CREATE TABLE t (n INT, a INT, b STRING) USING parquet PARTITIONED BY (a, b) LOCATION '{root}/t'"
        ),
    );
    let after = |statement: &str| {
        run(session, statement);
        rows(session, "SELECT * FROM t ORDER BY ALL")
    };
    assert_eq!(after("CACHE TABLE t"), "");
    assert_eq!(after("INSERT INTO t VALUES (1, 1, 'x'), (2, 1, 'y'), (3, 2, 'x')"), "1,1,x; 2,1,y; 3,2,x");
    assert_eq!(after("INSERT INTO t (b, n) VALUES ('x', 4)"), "1,1,x; 2,1,y; 3,2,x; 4,NULL,x");
    assert_eq!(after("INSERT OVERWRITE t PARTITION (a = 1, b) VALUES (5, 'z')"), "3,2,x; 4,NULL,x; 5,1,z");
    run(session, "SET spark.sql.sources.partitionOverwriteMode=dynamic");
    assert_eq!(after("INSERT OVERWRITE t VALUES (6, 2, 'x')"), "4,NULL,x; 5,1,z; 6,2,x");
    for mode in ["dynamic", "static"] {
        run(session, &format!("SET spark.sql.sources.partitionOverwriteMode={mode}"));
        assert_contains(
            ours(session, "INSERT OVERWRITE t SELECT 1 div (id - 3), 2, 'x' FROM range(0, 4, 1, 4)")
                .unwrap_err(),
            "DIVIDE_BY_ZERO",
        );
        assert_eq!(after("REFRESH TABLE t"), "4,NULL,x; 5,1,z; 6,2,x");
    }
    assert_eq!(after("INSERT OVERWRITE t SELECT n + 1, a, b FROM t WHERE a > 0"), "6,1,z; 7,2,x");
    assert_contains(
        rows(session, &format!("EXPLAIN ANALYZE SELECT n FROM parquet.`{root}/t` WHERE a = 2")),
        "1 of 2 files",
    );
    assert_contains(
        ours(session, "INSERT INTO t VALUES ('1', 1, 'x')").unwrap_err(),
        "`n` is INT, and cannot take STRING",
    );
    assert_eq!(after("TRUNCATE TABLE t"), "");
}

#[test]
fn inserts_add_or_replace_just_what_they_name_and_one_that_fails_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    check_tables(&session(&[]), folder.path().to_str().unwrap());
    assert_eq!(names(folder.path()), ["t"]);
}

#[test]
fn each_save_mode_does_what_it_says_and_none_replaces_other_files() {
    let (folder, session) = (tempfile::tempdir().unwrap(), session(&[]));
    let (numbers, path) = (session.sql("SELECT * FROM range(3)").unwrap(), folder.path().join("out"));
    let save = |mode, path: &Path| {
        numbers
            .write("parquet")
            .mode(mode)
            .save(path)
            .map(|()| session.read("parquet").load(path).unwrap().count().unwrap())
    };
    let counts = [SaveMode::ErrorIfExists, SaveMode::Append, SaveMode::Ignore, SaveMode::Overwrite]
        .map(|mode| save(mode, &path).unwrap());
    assert_eq!(counts, [3, 6, 6, 3]);
    assert_contains(save(SaveMode::ErrorIfExists, &path).unwrap_err().to_string(), "already exists");
    assert_contains(
        save(SaveMode::Overwrite, folder.path()).unwrap_err().to_string(),
        "it is not the output of a job",
    );
}

#[test]
fn dropping_a_table_removes_only_files_that_it_made() {
    let folder = tempfile::tempdir().unwrap();
    let at = folder.path().to_str().unwrap();
    let (earlier, later) =
        (session(&[("spark.sql.warehouse.dir", at)]), session(&[("spark.sql.warehouse.dir", at)]));
    run(&earlier, "CREATE TABLE kept AS SELECT 1 AS n");
    assert_contains(ours(&later, "CREATE TABLE kept (n INT)").unwrap_err(), "already exists");
    assert_contains(ours(&later, "CREATE TABLE `../out` (n INT)").unwrap_err(), "only letters, digits and _");
    for statement in [
        &format!("CREATE TABLE outer LOCATION '{at}/kept'"),
        "CREATE TABLE own AS TABLE outer",
        "DROP TABLE outer",
        "DROP TABLE own",
    ] {
        run(&later, statement);
    }
    assert_eq!(names(folder.path()), ["kept"]);
}
