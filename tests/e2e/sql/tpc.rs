//! The queries of TPC-H and TPC-DS, on a little data.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::Stdio;
use std::{env, fs};

use firesteel_sql::{Layout, Script};
use itertools::Itertools;

use super::session;
use super::spark::{Verdict, answers, ours, report, verdict};
use crate::assert_contains;
use crate::sandbox::{FIRESTEEL, Sandbox, names};

fn statements(suite: &str, count: usize) -> Vec<String> {
    let folder = PathBuf::from(env::var_os("TEST_TPC").unwrap()).join(suite);
    let view = |name: &String| {
        format!(
            "CREATE TEMPORARY VIEW {} USING parquet OPTIONS (path '{}')",
            name.trim_end_matches(".parquet"),
            folder.join("small").join(name).display()
        )
    };
    let query = |number| {
        // Spark keeps no permanent view of a temporary one.
        let text = fs::read_to_string(folder.join(format!("queries/q{number}.sql")))
            .unwrap()
            .replace("create view", "create temporary view");
        Script::new(&text).statements.into_iter().map(|(_, text)| text.to_owned()).collect_vec()
    };
    names(&folder.join("small")).iter().map(view).chain((1..=count).flat_map(query)).collect()
}

fn check(suite: &str, count: usize) {
    let (statements, session, sandbox) = (statements(suite, count), session(&[]), Sandbox::new());
    let (mut printed, mut faults, mut filled) = (Vec::new(), Vec::new(), 0);
    for (statement, theirs) in statements.iter().zip(answers(&statements)) {
        let frame = session.sql(statement).and_then(|frame| frame.cache()).unwrap();
        frame.print(Layout::Csv, &mut printed).unwrap();
        frame.create_temp_view("answer").unwrap();
        let ours = if frame.schema().is_empty() { theirs.clone() } else { ours(&session, "TABLE answer") };
        filled += usize::from(theirs.as_ref().is_ok_and(|table| !table.rows.is_empty()));
        // Rows that tie may come in any order.
        faults.extend(
            (theirs.is_err() || verdict("", &ours, &theirs) != Verdict::Same)
                .then(|| report(statement, &ours, &theirs)),
        );
    }
    assert!(faults.is_empty() && filled > count * 3 / 4, "{filled} have rows\n{}", faults.join("\n"));

    sandbox.write("all.sql", statements.join("\n;\n"));
    let mut command = sandbox.command(FIRESTEEL);
    command
        .args(["sql", "--master", "local-cluster[2,1,1024]", "--format", "csv", "-f", "all.sql"])
        .env("FIRESTEEL_LOG", "info");
    let mut run = command
        .stdout(fs::File::create(sandbox.path("out")).unwrap())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut log, mut jobs) = (String::new(), 0);
    for line in BufReader::new(run.stderr.take().unwrap()).lines().map(Result::unwrap) {
        jobs += usize::from(line.contains("(exchange)"));
        if jobs == 2 * count && line.contains("(exchange)") {
            sandbox.kill("executor");
        }
        log.extend([&line, "\n"]);
    }
    assert!(run.wait().unwrap().success(), "{log}");
    assert_contains(&log, "is lost");
    let lines =
        |text: String| text.lines().map(|line| line.split(',').map(rounded).join(",")).sorted().collect_vec();
    assert_eq!(
        lines(fs::read_to_string(sandbox.path("out")).unwrap()),
        lines(String::from_utf8(printed).unwrap())
    );
}

/// Sums of doubles depend on the order of their terms.
fn rounded(field: &str) -> String {
    field
        .parse::<f64>()
        .ok()
        .filter(|_| field.len() > 15)
        .map_or(field.to_owned(), |number| format!("{number:.11e}"))
}

#[test]
#[ignore = "needs Apache Spark, and TPC's data and queries"]
fn tpc_h_has_sparks_answers_in_one_process_and_on_executors_of_which_one_is_killed() {
    check("tpch", 22);
}

#[test]
#[ignore = "needs Apache Spark, and TPC's data and queries"]
fn tpc_ds_has_sparks_answers_in_one_process_and_on_executors_of_which_one_is_killed() {
    check("tpcds", 99);
}
