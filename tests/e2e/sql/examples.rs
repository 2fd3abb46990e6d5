//! The examples that Spark prints for its own functions.

use firesteel_sql::Script;
use itertools::Itertools;

use super::session;
use super::spark::{self, Verdict, answers, ours, report, verdict};

/// Sketches, XML, geospatial functions and calls into the JVM.
const LEFT_OUT: [&str; 9] = [
    "hll_",
    "kll_",
    "theta_",
    "approx_top_k",
    "count_min_sketch",
    "xml_funcs",
    "st_funcs",
    "reflect",
    "java_method",
];

/// With these, only the type of the answer can be compared.
const UNREPEATABLE: [&str; 14] = [
    "now(",
    "current_date",
    "current_timestamp",
    "curdate",
    "localtimestamp",
    "unix_timestamp()",
    "user",
    "rand()",
    "randn()",
    "random()",
    "uuid()",
    "shuffle(",
    "mode(col, false)",
    "uniform(10, 20) ",
];

#[test]
#[ignore = "needs Apache Spark"]
fn at_least_85_percent_of_sparks_functions_pass_all_their_examples_and_none_gives_another_answer() {
    let listed = answers(&["EXAMPLES".into()])
        .remove(0)
        .unwrap()
        .rows
        .into_iter()
        .map(|row| row.into_iter().flatten().collect_tuple().unwrap());
    let listed = listed.filter(|(name, group, _): &(String, String, String)| {
        !LEFT_OUT.iter().any(|part| name.contains(part) || group == part)
    });
    let mut cases = Vec::new();
    for (name, _, text) in listed {
        let statements = text
            .split("  > ")
            .skip(1)
            .flat_map(|part| Script::new(part).statements.first().map(|(_, text)| (*text).to_owned()))
            .collect_vec();
        let undo = statements
            .iter()
            .filter_map(|text| {
                Some(format!("RESET {}", text.strip_prefix("SET ")?.split('=').next()?.trim()))
            })
            .unique()
            .collect_vec();
        cases.extend(
            statements
                .into_iter()
                .chain(undo)
                .chain(["SET spark.sql.session.timeZone=UTC".into()])
                .map(|statement| (name.clone(), statement)),
        );
    }
    let (session, statements) =
        (session(&[]), cases.iter().map(|(_, statement)| statement.clone()).collect_vec());
    let (mut refused, mut different, mut is_set_aside) = (Vec::new(), Vec::new(), false);
    for ((name, statement), mut theirs) in cases.iter().zip(answers(&statements)) {
        let mut ours = ours(&session, statement);
        if UNREPEATABLE.iter().any(|part| statement.contains(part)) || statement.contains("SET ") {
            [&mut ours, &mut theirs]
                .into_iter()
                .flatten()
                .for_each(|table: &mut spark::Table| table.rows.clear());
        }
        // What follows a setting that we refuse would be compared under other settings.
        is_set_aside =
            if statement.contains("SET ") { ours.is_err() && theirs.is_ok() } else { is_set_aside };
        match verdict(statement, &ours, &theirs) {
            Verdict::Different if !is_set_aside => different.push(report(statement, &ours, &theirs)),
            Verdict::Same if !ours.as_ref().is_err_and(|error| error.contains("not supported")) => {}
            _ => refused.push((name, report(statement, &ours, &theirs))),
        }
    }
    let (all, missing) = (
        cases.iter().map(|(name, _)| name).unique().count(),
        refused.iter().map(|(name, _)| name).unique().collect_vec(),
    );
    println!("{}", refused.iter().map(|(_, report)| report).join("\n"));
    println!("{} of {all} functions pass. These do not: {}", all - missing.len(), missing.iter().join(" "));
    assert!(different.is_empty(), "{}", different.join("\n"));
    assert!(all > 450 && 100 * missing.len() <= 15 * all);
}
