//! A real Apache Spark, and the comparison of our answers with its.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use firesteel_sql::arrow::array::AsArray;
use firesteel_sql::{Session, Type, col};
use itertools::Itertools;

#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
pub struct Table {
    pub names: Vec<String>,
    pub types: Vec<String>,
    pub rows: Vec<Vec<Option<String>>>,
}

pub type Answer = Result<Table, String>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Same,
    /// Spark has an answer, and we have an error.
    Refused,
    Different,
}

fn home() -> PathBuf {
    env::var_os("SPARK_HOME").unwrap().into()
}

/// Runs the statements in one session.
pub fn run(statements: &[String]) -> String {
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("input"),
        statements.iter().map(|text| serde_json::to_string(text).unwrap()).join("\n"),
    )
    .unwrap();
    let output = Command::new("java")
        .args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Duser.timezone=UTC", "-Dfile.encoding=UTF-8"])
        .args(
            ["sun.nio.ch", "sun.util.calendar", "java.nio", "java.lang.invoke"]
                .map(|name| format!("--add-opens=java.base/{name}=ALL-UNNAMED")),
        )
        .arg("-cp")
        .arg(home().join("jars/*"))
        .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/e2e/sql/Oracle.java"))
        .current_dir(folder.path())
        .stdin(Stdio::from(fs::File::open(folder.path().join("input")).unwrap()))
        .output()
        .unwrap();
    let lines = String::from_utf8(output.stdout).unwrap();
    assert_eq!(lines.lines().count(), statements.len(), "{}", String::from_utf8_lossy(&output.stderr));
    lines
}

pub fn parse(lines: &str) -> Vec<Answer> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// For statements that touch no files. Their answers are kept until they, the oracle or Spark change.
pub fn answers(statements: &[String]) -> Vec<Answer> {
    let mut key = DefaultHasher::new();
    let jars =
        fs::read_dir(home().join("jars")).unwrap().map(|jar| jar.unwrap().file_name()).sorted().collect_vec();
    (statements, jars, include_str!("Oracle.java")).hash(&mut key);
    let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("spark-answers-{:x}", key.finish()));
    if !kept.exists() {
        fs::write(kept.with_extension("new"), run(statements)).unwrap();
        fs::rename(kept.with_extension("new"), &kept).unwrap();
    }
    parse(&fs::read_to_string(kept).unwrap())
}

/// Our answer, in the same form.
pub fn ours(session: &Session, statement: &str) -> Answer {
    let table = || -> firesteel_sql::Result<Table> {
        let frame = session.sql(statement)?;
        let (names, types): (Vec<_>, _) =
            frame.schema().into_iter().map(|field| (field.name, field.ty.to_string())).unzip();
        let numbered = (0..names.len()).map(|index| format!("c{index}")).collect_vec();
        let texts = frame
            .with_names(&numbered)?
            .select(numbered.iter().map(|name| col(name).cast(Type::String)))?
            .collect()?;
        let rows = texts.iter().flat_map(|batch| {
            (0..batch.num_rows()).map(|row| {
                batch
                    .columns()
                    .iter()
                    .map(|column| {
                        column.slice(row, 1).as_string_view().iter().flatten().map(str::to_owned).next()
                    })
                    .collect()
            })
        });
        Ok(Table { names, types, rows: rows.collect() })
    };
    table().map_err(|error| error.to_string())
}

/// The order of rows counts only after a last `ORDER BY`, and floats may differ by rounding.
pub fn verdict(statement: &str, ours: &Answer, theirs: &Answer) -> Verdict {
    let is_ordered = statement
        .to_uppercase()
        .rsplit_once("ORDER BY")
        .is_some_and(|(_, rest)| rest.matches(')').count() <= rest.matches('(').count());
    let rows = |table: &Table| {
        if is_ordered { table.rows.clone() } else { table.rows.iter().cloned().sorted().collect() }
    };
    let is_near = |a: &str, b: &str| {
        a.parse::<f64>()
            .ok()
            .zip(b.parse::<f64>().ok())
            .is_some_and(|(a, b)| a != b && (a - b).abs() <= 1e-12 * a.abs().max(1e-3))
    };
    match (ours, theirs) {
        (Err(_), Err(_)) => Verdict::Same,
        (Err(_), Ok(_)) => Verdict::Refused,
        (Ok(a), Ok(b)) if a.types == b.types && a.rows.len() == b.rows.len() => {
            let mut cells = rows(a).concat().into_iter().zip(rows(b).concat()).zip(a.types.iter().cycle());
            let is_same = cells.all(|((a, b), ty)| {
                a == b
                    || ty == "double" && a.as_ref().zip(b.as_ref()).is_some_and(|(a, b)| is_near(a, b))
                    || a.map(shortest) == b.map(shortest)
            });
            if is_same { Verdict::Same } else { Verdict::Different }
        }
        _ => Verdict::Different,
    }
}

/// Java 17 prints some doubles with more digits than they need. Later Javas, and we, do not.
fn shortest(text: String) -> String {
    let words = text
        .split_inclusive([',', ' ', '[', ']', ':', '}'])
        .map(|word| word.split_at(word.trim_end_matches([',', ' ', '[', ']', ':', '}']).len()));
    words
        .map(|(word, end)| {
            word.parse::<f64>()
                .ok()
                .filter(|_| word.contains('.') && word.contains('E'))
                .map_or(word.to_owned(), |x| format!("{x:E}"))
                + end
        })
        .collect()
}

pub fn report(statement: &str, ours: &Answer, theirs: &Answer) -> String {
    let shown = |own: &Answer, other: &Answer| match (own, other) {
        (Ok(own), Ok(other)) => format!(
            "{:?} {} rows {:?}",
            own.types,
            own.rows.len(),
            own.rows.iter().filter(|row| !other.rows.contains(row)).take(3).collect_vec()
        ),
        (Ok(own), _) => format!("{:?} {:?}", own.types, own.rows.iter().take(3).collect_vec()),
        (Err(error), _) => error.chars().take(220).collect(),
    };
    format!("{statement}\n   ours: {}\n  Spark: {}", shown(ours, theirs), shown(theirs, ours))
}

/// Fails unless each statement has Spark's answer, or fails where Spark does.
pub fn assert_same(session: &Session, statements: &[String], theirs: &[Answer]) {
    let compare = |(statement, theirs): (&String, _)| {
        let ours = ours(session, statement);
        (verdict(statement, &ours, theirs) != Verdict::Same).then(|| report(statement, &ours, theirs))
    };
    let faults = statements.iter().zip(theirs).filter_map(compare).collect_vec();
    assert!(faults.is_empty(), "{} of {} differ:\n{}", faults.len(), statements.len(), faults.join("\n"));
}
