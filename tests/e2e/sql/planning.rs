//! What is decided between stages, as `EXPLAIN ANALYZE` shows it.

use super::{rows, run, session};
use crate::assert_contains;

#[test]
fn a_side_that_turns_out_small_is_broadcast_and_its_keys_filter_the_others_scan() {
    let (folder, session) = (tempfile::tempdir().unwrap(), session(&[]));
    let facts = format!(
        "CREATE TABLE facts USING parquet PARTITIONED BY (day) LOCATION '{}/t' AS SELECT id, id % 10 AS day FROM range(0, 20000, 1, 1)",
        folder.path().display()
    );
    run(&session, &facts);
    let plan = rows(
        &session,
        "EXPLAIN ANALYZE SELECT * FROM facts JOIN (SELECT int(id) AS day FROM range(500) WHERE id * id = 9) USING (day)",
    );
    assert_contains(&plan, "join (2000 rows) Inner by Broadcast");
    assert_contains(&plan, "scan (2000 rows)");
    assert_contains(&plan, "1 of 10 files");
}

#[test]
fn small_buckets_are_merged_and_a_skewed_one_is_split() {
    let settings = [
        ("spark.sql.autoBroadcastJoinThreshold", "-1"),
        ("spark.sql.shuffle.partitions", "50"),
        ("spark.sql.adaptive.advisoryPartitionSizeInBytes", "100k"),
    ];
    let join = |count| {
        format!(
            "SELECT count(*) FROM (SELECT if(id % 100 = 0, id % 97, 0) AS id FROM range(0, {count}, 1, 16)) JOIN range(100) USING (id)"
        )
    };
    let session = session(&settings);
    assert_contains(rows(&session, &format!("EXPLAIN ANALYZE {}", join(1000))), "by Hash in 1 tasks");
    let plan = rows(&session, &format!("EXPLAIN ANALYZE {}", join(100_000)));
    let tasks: usize = plan.split("by Hash in ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
    assert!(tasks >= 8, "{plan}");
    assert_eq!(rows(&session, &join(100_000)), "100000");
}

#[test]
fn a_sort_over_many_partitions_is_in_order() {
    let session = session(&[("spark.sql.adaptive.advisoryPartitionSizeInBytes", "20k")]);
    let sorted = session
        .sql("SELECT nullif(hash(id) % 1000, 7) AS n FROM range(0, 30000, 1, 3) ORDER BY n DESC")
        .unwrap();
    assert!(sorted.to_rdd().unwrap().num_partitions() > 3);
    let values = sorted.collect_as::<(Option<i32>,)>().unwrap();
    assert!(values.len() == 30_000 && values.is_sorted_by(|a, b| a >= b));
}

#[test]
fn what_is_not_supported_or_is_too_deep_fails_by_name() {
    let cases = [
        ("MERGE INTO t USING s ON true", "MERGE INTO is not supported"),
        ("WITH RECURSIVE t AS (SELECT 1) TABLE t", "WITH RECURSIVE is not supported"),
        ("SELECT histogram_numeric(1, 2)", "histogram_numeric does not exist, or is not supported"),
        ("CREATE TABLE t (n INT) USING delta", "the format delta is not supported"),
        ("SET spark.sql.catalogImplementation=hive", "the Hive metastore is not supported"),
        ("SET spark.sql.caseSensitive=true", "supports only false"),
        ("SELECT 1,\n FROM t", "expected an expression, but found FROM, at line 2 and column 2"),
        (&format!("SELECT {}1", "(".repeat(100_000)), "nests over 2000 deep"),
        (&format!("SELECT 1{}", " + 1".repeat(100_000)), "nests over 2000 deep"),
    ];
    let session = session(&[]);
    for (statement, message) in cases {
        assert_contains(session.sql(statement).err().unwrap().to_string(), message);
    }
    assert_eq!(rows(&session, &format!("SELECT id{} FROM range(1)", " + 1".repeat(1900))), "1900");
}

#[test]
fn the_keys_of_a_join_filter_integers_of_any_width() {
    let session = session(&[]);
    for key in ["tinyint(id % 100)", "smallint(id)", "int(id)", "row_number() OVER (ORDER BY id)"] {
        let join = format!(
            "SELECT count(DISTINCT k) FROM (SELECT bigint({key}) AS k FROM range(5000)) JOIN VALUES (3L), (5L) t(k) USING (k)"
        );
        assert_eq!(rows(&session, &join), "2", "{key}");
    }
}

#[test]
fn a_key_that_repeats_on_both_sides_of_a_test_for_existence_is_not_matched_pair_by_pair() {
    let query = "SELECT count(*) FROM range(3000) a WHERE id % 2 IN (SELECT id % 2 FROM range(3000))";
    assert_contains(
        rows(&session(&[]), &format!("EXPLAIN ANALYZE {query}")),
        "aggregate (2 rows) each key once",
    );
}

#[test]
fn a_scan_gives_the_same_rows_whether_few_pass_its_filter_or_many() {
    let (folder, session) = (tempfile::tempdir().unwrap(), session(&[]));
    let made = "SELECT id, int(id * 7 % 3001) AS n, md5(string(id)) AS text, array(id, NULL) AS list, id % 2 AS side FROM range(0, 40000, 1, 2)";
    let place = folder.path().display();
    run(
        &session,
        &format!("CREATE TABLE t USING parquet PARTITIONED BY (side) LOCATION '{place}/t' AS {made}"),
    );
    let few = [
        "n = 5",
        "n * 2 = 7",
        "n = 5 AND side = 1",
        "n IN (SELECT 9 * id FROM range(2))",
        "id = 39999",
        "text = md5('39999')",
        "text = 'a'",
    ];
    let many =
        ["n > 5", "n = 5 OR side = 1", "n * 0 + int(id div 39000) = 1", "side * n > 0 AND 9 div n = 1"];
    for test in few.into_iter().chain(many) {
        let summary = |table| {
            rows(
                &session,
                &format!("SELECT count(*), sum(hash(id, n, text, list, side)) FROM {table} WHERE {test}"),
            )
        };
        assert_eq!(summary("t"), summary(&format!("({made})")), "{test}");
    }
}
