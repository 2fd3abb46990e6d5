//! Statements that each stand for a corner of Spark's dialect.

use firesteel_sql::Script;

use super::session;
use super::spark::{answers, assert_same, ours};

fn statements(script: &str) -> Vec<String> {
    Script::new(script).statements.into_iter().map(|(_, text)| text.to_owned()).collect()
}

#[test]
#[ignore = "needs Apache Spark"]
fn the_corners_of_the_dialect_have_sparks_answers() {
    let statements = statements(include_str!("dialect.sql"));
    assert_same(&session(&[]), &statements, &answers(&statements));
}

#[test]
#[ignore = "needs Apache Spark"]
fn columns_have_sparks_names() {
    let query = "SELECT a, A, t.b, s.x, a + 1, -a, a * b > 2, NOT a = 1, a IS NULL, a IN (1, 2), 'k', 1.5, NULL, count(*), sum(a), count(DISTINCT b), \
        CAST(a AS STRING), CAST(a + 1 AS DOUBLE), round(b), substr('abc', a), upper('x'), sqrt(a), CASE WHEN a > 1 THEN 1 ELSE 0 END, if(a > 1, 1, 0), \
        array(a)[0], a > 0 AND b > 0, DATE '2024-01-31', rank() OVER (PARTITION BY a ORDER BY b), 'ab' LIKE 'a%', \
        string(a), int('1'), double(a + 1), trim('x', 'xy'), from_json('{}', 'n INT'), lead(a, 2) OVER (ORDER BY b) \
        FROM VALUES (1, 2, named_struct('x', 1)) t(a, b, s) GROUP BY a, b, s";
    assert_eq!(ours(&session(&[]), query).unwrap().names, answers(&[query.into()]).remove(0).unwrap().names);
}
