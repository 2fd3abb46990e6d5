//! `firesteel sql`, and applications of `type: SQL`.

use std::fs;

use crate::assert_contains;
use crate::local::CLUSTER;
use crate::sandbox::{FIRESTEEL, Finished, Sandbox, names};

#[test]
fn results_are_printed_in_each_format() {
    let print = |format| {
        Sandbox::new()
            .firesteel(&[
                "sql",
                "--format",
                format,
                "-e",
                "SET x=a; SELECT 1 AS n, '${x} \"b\"' AS s, :p AS p, NULL AS z",
                "p=it's",
            ])
            .output()
    };
    assert_eq!(print("csv"), "n,s,p,z\n1,\"a \"\"b\"\"\",it's,\n");
    assert_eq!(print("json"), "{\"n\":1,\"s\":\"a \\\"b\\\"\",\"p\":\"it's\",\"z\":null}\n");
    let rule = "+---+-----+----+----+\n";
    assert_eq!(print("table"), format!("{rule}|n  |s    |p   |z   |\n{rule}|1  |a \"b\"|it's|NULL|\n{rule}"));
}

#[test]
fn a_script_stops_at_the_statement_that_fails_and_names_its_line() {
    let sandbox = Sandbox::new();
    sandbox.write("Job.SQL", "\u{feff}-- ; is no end here\r\nSELECT ';' AS s;\r\n\r\nSELECT nam FROM VALUES (1) t(name);\r\nSELECT 'late'");
    let finished = sandbox.firesteel(&["submit", "--master", CLUSTER, "Job.SQL", "--format", "csv"]);
    assert_eq!(finished.stdout, "s\n;\n");
    assert_contains(
        finished.error(),
        "the statement at line 4: [UNRESOLVED_COLUMN] there is no column `nam`; did you mean `name`?",
    );
}

#[test]
fn the_prompt_goes_on_after_an_error() {
    let sandbox = Sandbox::new();
    let on_a_terminal =
        ["--quiet", "--return", "--command", &format!("{FIRESTEEL} sql --format csv"), "/dev/null"];
    let typed = "CREATE TEMP VIEW t AS SELECT 6 AS n;\nSELECT x;\nSELECT n * 7\nFROM t;\nquit\n";
    let screen =
        Finished::run(sandbox.command("script").env("TERM", "dumb").args(on_a_terminal), typed).output();
    ["sql> ", "error: [UNRESOLVED_COLUMN]", "(n * 7)\r\n42"]
        .iter()
        .for_each(|part| assert_contains(&screen, part));
    sandbox.assert_nothing_is_left();
}

#[test]
fn secrets_among_the_settings_are_not_shown() {
    let shown = Sandbox::new()
        .firesteel(&["sql", "--conf", "db.password=hunter22", "-e", "SET; SET db.password"])
        .output();
    assert!(shown.contains("db.password") && !shown.contains("hunter22"), "{shown}");
}

#[test]
fn executors_reach_more_peers_than_the_soft_limit_on_open_files_allows() {
    let query = "SELECT count(*) AS n FROM (SELECT /*+ REPARTITION(24, id) */ id FROM range(0, 9000, 1, 24)) WHERE rand() < 2";
    let script = r#"ulimit -Sn 32 && "$0" sql --master 'local-cluster[12,1,256]' --format csv -e "$1""#;
    let sandbox = Sandbox::new();
    let finished = Finished::run(sandbox.command("sh").args(["-c", script, FIRESTEEL, query]), "");
    assert!(!finished.stderr.contains("WARN"), "{}", finished.stderr);
    assert_eq!(finished.output(), "n\n9000\n");
}

#[test]
fn joins_sorts_and_aggregates_larger_than_memory_spill_and_the_event_log_has_their_plans() {
    let (sandbox, wide) =
        (Sandbox::new(), "(SELECT id % 2 AS k, id, concat(id, repeat('x', 2000)) AS s FROM range(30000))");
    let script = format!(
        "SELECT count(*), min(length(s)) FROM (SELECT s FROM {wide} GROUP BY s);
         SELECT max(n), min(length(s)) FROM (SELECT s, row_number() OVER (PARTITION BY id ORDER BY s) AS n FROM {wide});
         SELECT count(*), min(length(a.s) + length(b.s)) FROM {wide} a JOIN {wide} b USING (id)"
    );
    let settings = [
        "spark.sql.shuffle.partitions=1",
        "spark.memory.fraction=0.05",
        "spark.sql.autoBroadcastJoinThreshold=-1",
        "spark.sql.adaptive.advisoryPartitionSizeInBytes=8m",
        "spark.eventLog.enabled=true",
        "spark.eventLog.dir=log",
    ];
    let words = ["sql", "--master", "local-cluster[2,1,512]", "--format", "csv", "-e", &script]
        .into_iter()
        .chain(settings.into_iter().flat_map(|setting| ["--conf", setting]));
    let output = sandbox.firesteel(&Vec::from_iter(words)).output();
    assert_eq!(Vec::from_iter(output.lines().skip(1).step_by(2)), ["30000,2001", "1,2001", "30000,4002"]);
    let attempt = sandbox.path("log").join(&names(&sandbox.path("log"))[0]);
    let log =
        String::from_iter(names(&attempt).iter().map(|name| fs::read_to_string(attempt.join(name)).unwrap()));
    let queries = Vec::from_iter(log.split("{\"query\":"));
    assert_eq!(queries.len(), 4);
    for (index, work) in queries[..3].iter().enumerate() {
        assert!(
            work.split("\"spilled_bytes\":").skip(1).any(|rest| !rest.starts_with('0')),
            "query {index} did not spill"
        );
    }
    assert_contains(queries[3], "by Merge");
}
