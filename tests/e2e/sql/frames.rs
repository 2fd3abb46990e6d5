//! The DataFrame API.

use firesteel_sql::{JoinKind, Window, call, col, count_rows, expr, lit, when};

use super::session;
use crate::assert_contains;

const STAFF: &str = "VALUES (1, 'ann', NULL, 30), (2, 'bob', 1, 20), (3, 'a name of many letters', 1, 10) t(id, name, boss, pay)";

#[test]
fn a_frame_joined_to_itself_tells_its_sides_apart_by_alias_and_refuses_to_guess() {
    let staff = session(&[]).sql(STAFF).unwrap();
    let pairs =
        staff.alias("s").join(&staff.alias("b"), col("s.boss").eq(col("b.id")), JoinKind::Inner).unwrap();
    assert_eq!(
        pairs.select([col("s.id"), col("b.name")]).unwrap().collect_as::<(i32, String)>().unwrap(),
        [(2, "ann".into()), (3, "ann".into())]
    );
    let guess = staff.join(&staff, staff.col("boss").unwrap().eq(staff.col("id").unwrap()), JoinKind::Inner);
    assert_contains(guess.err().unwrap().to_string(), "AMBIGUOUS_REFERENCE");
}

#[test]
fn methods_mean_what_their_clauses_do() -> firesteel_sql::Result<()> {
    let staff = session(&[]).sql(STAFF)?;
    let so_far = call("sum", [col("pay")])
        .over(&Window::partition_by([]).order_by([col("id")]).rows_between(Some(-1), Some(0)));
    let changed = staff
        .with_column("pay", so_far)?
        .with_column("top", when([(col("boss").is_null(), lit(1))], Some(lit(0))))?
        .drop(["name", "boss"].map(col))?;
    assert_eq!(
        changed.order_by([col("id")])?.collect_as::<[i64; 3]>()?,
        [[1, 30, 1], [2, 50, 0], [3, 30, 0]]
    );
    assert_eq!(
        staff.group_by([]).pivot(col("boss"), [lit(1)]).agg([expr("sum(pay)")?])?.collect_as::<[i64; 1]>()?,
        [[30]]
    );
    assert_eq!(staff.rollup([col("boss")]).agg([count_rows()])?.count()?, 3);
    let turned = staff.select(["pay", "boss", "name", "id"].map(col))?;
    assert_eq!(
        staff
            .union_by_name(&turned)?
            .repartition(3, [])?
            .distinct()?
            .except(&staff.filter(col("id").lt(lit(2)))?)?
            .cache()?
            .count()?,
        2
    );
    Ok(())
}

#[test]
fn a_long_chain_of_columns_or_of_changes_to_a_struct_is_computed() -> firesteel_sql::Result<()> {
    let mut frame = session(&[]).sql("SELECT id AS n0, named_struct('m', id) AS s FROM range(1)")?;
    for step in 0..300 {
        frame = frame.with_column(&format!("n{}", step + 1), expr(&format!("(n{step} + 2) % 1000"))?)?;
    }
    let grown =
        (0..30).fold(col("s"), |old, step| call("update_fields", [old, lit(format!("m{step}")), lit(step)]));
    let frame = frame.with_column("s", grown)?.with_column_renamed("N300", "last");
    assert_eq!(frame.select([col("last"), col("s.m29")])?.collect_as::<[i64; 2]>()?, [[600, 29]]);
    Ok(())
}

#[test]
fn show_prints_as_spark_does() {
    let shown = session(&[])
        .sql(STAFF)
        .unwrap()
        .order_by([col("id").desc()])
        .unwrap()
        .drop(["pay"].map(col))
        .unwrap()
        .show(1)
        .unwrap();
    let rule = "+---+--------------------+----+\n";
    assert_eq!(
        shown,
        format!(
            "{rule}| id|                name|boss|\n{rule}|  3|a name of many le...|   1|\n{rule}only showing top 1 row\n"
        )
    );
}

#[test]
fn rows_survive_the_trip_through_arrow_and_an_rdd() -> firesteel_sql::Result<()> {
    let session = session(&[]);
    let frame = session
        .sql("SELECT map('k', array(TIMESTAMP '2024-01-31 01:02:03', NULL)) AS m, struct(1.5 AS d) AS s")?;
    for copy in
        [session.from_batch(&frame.collect()?[0])?, session.from_rdd(&frame.to_rdd()?, &frame.schema())?]
    {
        assert_eq!((copy.schema(), copy.collect()?), (frame.schema(), frame.collect()?));
    }
    Ok(())
}

#[test]
fn a_parameter_is_a_value_and_never_sql() {
    let frame = session(&[])
        .sql_with("SELECT :text, ? + 1", [("text", lit("'; DROP TABLE t")), ("1", lit(2))])
        .unwrap();
    assert_eq!(frame.collect_as::<(String, i32)>().unwrap(), [("'; DROP TABLE t".into(), 3)]);
}

fn attempt_in(root: &str, id: &str) -> firesteel_sql::Session {
    session(&[("spark.checkpoint.dir", root), ("spark.firesteel.app.uid", "app"), ("spark.app.id", id)])
}

#[test]
fn a_checkpoint_is_not_resumed_for_another_way_of_spreading_its_rows() {
    let folder = tempfile::tempdir().unwrap();
    let resumes = |id: &str, shuffles: bool| {
        let frame =
            attempt_in(folder.path().to_str().unwrap(), id).sql("SELECT * FROM range(0, 8, 1, 4)").unwrap();
        let spread = if shuffles { frame.repartition(2, []) } else { frame.coalesce(2) };
        spread.unwrap().checkpoint().unwrap().explain().unwrap().contains("/first/")
    };
    assert_eq!(
        [resumes("first", true), resumes("second", true), resumes("third", false)],
        [true, true, false]
    );
}

#[test]
fn a_later_attempt_resumes_a_checkpoint_only_of_the_same_query_and_input() {
    let folder = tempfile::tempdir().unwrap();
    let (input, root) = (folder.path().join("input.csv"), folder.path().to_str().unwrap());
    let attempt = |id: &str, step: i32| {
        let sums = attempt_in(root, id)
            .read("csv")
            .load(&input)
            .unwrap()
            .select([expr(&format!("aggregate(array(int(_c0)), 0, (a, x) -> x + {step})")).unwrap()]);
        let saved = sums.unwrap().checkpoint().unwrap();
        (saved.collect_as::<(i32,)>().unwrap()[0].0, saved.explain().unwrap().contains("/first/"))
    };
    std::fs::write(&input, "1").unwrap();
    assert_eq!(
        [attempt("first", 1), attempt("second", 1), attempt("third", 2)],
        [(2, true), (2, true), (3, false)]
    );
    std::fs::write(&input, "10").unwrap();
    assert_eq!(attempt("fourth", 1), (11, false));
}
