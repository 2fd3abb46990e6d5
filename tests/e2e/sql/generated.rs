//! Seeded random queries over NULLs, NaNs and extremes, beside Spark.

use fastrand::Rng;
use itertools::Itertools;

use super::session;
use super::spark::{answers, assert_same};

/// Each column is named by a letter, which also stands for any expression of its type.
const COLUMNS: [(char, &str, &[&str]); 9] = [
    ('i', "int", &["0", "1", "-1", "2", "7", "-13", "100", "2147483647", "-2147483648"]),
    ('l', "bigint", &["0", "1", "-3", "7", "4000000000", "9223372036854775807", "-9223372036854775808"]),
    (
        'f',
        "double",
        &["0", "-0.0", "1", "-2.5", "0.1", "1e300", "4.9e-324", "NaN", "Infinity", "-Infinity", "123456.789"],
    ),
    ('d', "decimal(12, 3)", &["0", "1", "-0.005", "2.5", "7", "999999999.999", "-12.345"]),
    ('w', "decimal(38, 10)", &["0", "0.0000000001", "-1.5", "3", "9999999999999999999999999999.9999999999"]),
    (
        's',
        "string",
        &[
            "",
            " ",
            "a",
            "Ab c",
            "12",
            " -7 ",
            "1.5",
            "NaN",
            "true",
            "2024-02-29",
            "é😀ß",
            "a,b,,c",
            "a string of more than twelve bytes",
        ],
    ),
    ('t', "date", &["1970-01-01", "2024-02-29", "2023-12-31", "0001-01-01", "9999-12-31", "1582-10-10"]),
    (
        'm',
        "timestamp",
        &[
            "1970-01-01",
            "1969-12-31 23:59:59.999999",
            "2024-03-31 02:30:00",
            "2024-10-27 02:30:00",
            "2100-07-01 12:00:00.5",
        ],
    ),
    ('b', "boolean", &["true", "false"]),
];

/// For each letter, the forms of its expressions. `n` is any number.
const FORMS: [(char, &str); 9] = [
    (
        'i',
        "#i + #i;#i - #i;#i * #i;#i % #i;pmod(#i, #i);-(#i);abs(#i);int(#n);int(#s);try_cast(#s AS int);length(#s);instr(#s, #s);ascii(#s);year(#t);weekofyear(#t);dayofweek(#t);hour(#m);datediff(#t, #t);#i & #i;round(#i, -1);hash(#n, #s, #t);try_add(#i, #i);size(split(#s, ','));int(#b)",
    ),
    (
        'l',
        "#l + #i;#l * #l;#l div #i;#d div #d;bigint(#n);bigint(#m);floor(#f);shiftleft(#l, #i);unix_micros(#m);try_multiply(#l, #l);xxhash64(#i, #s, #d)",
    ),
    (
        'f',
        "#f + #n;#f * #n;#i / #l;#f / #n;#f % #f;double(#n);double(#s);round(#f, 1);bround(#f, 0);sqrt(#n);ln(#n);sign(#n);abs(#f);-(#f);nanvl(#f, #f);months_between(#t, #t);try_divide(#f, #n)",
    ),
    (
        'd',
        "#d + #d;#d - #i;#d * #d;#d / #d;#d % #d;#d * 3;round(#d, 1);ceil(#d);floor(#d, -1);CAST(#n AS decimal(9, 2));CAST(#s AS decimal(5, 1));abs(#d)",
    ),
    ('w', "#w + #w;#w - #l;#w * #d;#w * #w;#w / #d;#d / #w;bround(#w, 3)"),
    (
        's',
        "string(#n);string(#t);string(#m);upper(#s);initcap(#s);trim(#s);reverse(#s);substr(#s, #i);substr(#s, #i, 2);concat(#s, #s);concat_ws('-', #s, #i);lpad(#s, 5, #s);replace(#s, #s, 'x');translate(#s, 'ab', 'é');regexp_replace(#s, '[a-c]+|$', '<$0>');substring_index(#s, ',', -2);hex(#s);soundex(#s);date_format(#m, 'yyyy-MM-dd HH:mm XXX');to_json(struct(#n AS n, #s AS s));string(sort_array(array(#f, #f, #f)));string(array_distinct(array(#i, #i, #i)));format_number(#d, 2);left(#s, #i)",
    ),
    (
        't',
        "date(#s);date(#m);date_add(#t, 45);add_months(#t, -13);last_day(#t);trunc(#t, 'week');next_day(#t, 'fri')",
    ),
    (
        'm',
        "timestamp(#s);#m + INTERVAL 1 DAY;#m - INTERVAL 90 MINUTES;#m + INTERVAL 1 MONTH;date_trunc('hour', #m);date_trunc('month', #m);from_utc_timestamp(#m, 'Asia/Tokyo')",
    ),
    (
        'b',
        "#n = #n;#n < #n;#f >= #f;#s < #s;#s = #i;#t < #m;#n <=> #n;#b AND #b;#b OR #b;NOT #b;#i IN (1, 7, NULL);#f IN (0, 1);#n BETWEEN #n AND #n;#s LIKE '%a_%';#s RLIKE '^\\\\d+$';isnan(#f);boolean(#s);contains(#s, #s);array_contains(array(#i, #i), #i)",
    ),
];

const OF_ANY_TYPE: [&str; 5] =
    ["coalesce(#?, #?)", "if(#b, #?, #?)", "greatest(#?, #?)", "least(#?, #?)", "nullif(#?, #?)"];

/// `@` is any one column, and `&` any kind of join.
const QUERIES: [&str; 12] = [
    "SELECT @, count(*), count(DISTINCT #s), sum(d), avg(d), min(#f) + 0, max(#f) + 0, max(#s), min(#t), sum(i), bool_and(#b) FROM t GROUP BY 1",
    "SELECT @, b, grouping_id(), count(#n), sum(DISTINCT d), median(i) FROM t GROUP BY ROLLUP (@, b)",
    "SELECT x.id, y.id FROM t x & JOIN (SELECT * FROM t WHERE #b) y ON x.@ = y.@",
    "SELECT x.id, y.id FROM (SELECT * FROM t WHERE #b) x & JOIN t y ON x.@ <=> y.@ AND x.id < y.id",
    "SELECT x.id, y.id, z.id FROM t x & JOIN t y ON x.@ = y.@ AND x.i >= y.i & JOIN (SELECT * FROM t WHERE id < 5) z ON y.l = z.i",
    "SELECT id FROM t WHERE @ IN (SELECT @ FROM t WHERE #b) OR @ NOT IN (SELECT @ FROM t WHERE id < 3)",
    "SELECT id FROM t x WHERE NOT EXISTS (SELECT 1 FROM t y WHERE x.@ = y.@ AND y.id > x.id)",
    "SELECT id, (SELECT count(*) FROM t y WHERE y.@ = x.@ AND y.id > 20) FROM t x",
    "SELECT id, rank() OVER (ORDER BY @ DESC), sum(d) OVER (PARTITION BY @ ORDER BY id), max(f) OVER (PARTITION BY b ORDER BY id ROWS 2 PRECEDING) + 0, lag(s) OVER (ORDER BY @, id) FROM t",
    "SELECT @, b FROM t EXCEPT ALL SELECT @, b FROM t WHERE #b",
    "SELECT @ FROM t WHERE #b INTERSECT SELECT @ FROM t WHERE id > 9",
    "SELECT id FROM t ORDER BY @ DESC, #s NULLS LAST, id",
];

fn pick<'a, T>(rng: &mut Rng, choices: &'a [T]) -> &'a T {
    &choices[rng.usize(..choices.len())]
}

fn fill(rng: &mut Rng, form: &str, own: char, depth: u32) -> String {
    let mut parts = form.split('#');
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |text, part| {
        let letter = match part.chars().next().unwrap() {
            'n' => *pick(rng, &['i', 'l', 'f', 'd', 'w']),
            '?' => own,
            letter => letter,
        };
        format!("{text}{}{}", expression(rng, letter, depth), &part[1..])
    })
}

fn expression(rng: &mut Rng, letter: char, depth: u32) -> String {
    if depth == 0 || depth == 1 && rng.bool() {
        // There are two columns of the type.
        return format!("{letter}{}", if rng.bool() { "2" } else { "" });
    }
    let forms = FORMS.iter().find(|(own, _)| *own == letter).unwrap().1.split(';').collect_vec();
    let forms = if rng.u8(..8) == 0 { &OF_ANY_TYPE[..] } else { &forms };
    let form = *pick(rng, forms);
    format!("({})", fill(rng, form, letter, depth - 1))
}

fn table(rng: &mut Rng) -> String {
    let columns = COLUMNS
        .iter()
        .flat_map(|(letter, ty, values)| ["", "2"].map(|twin| (format!("{letter}{twin}"), ty, values)))
        .collect_vec();
    let mut value = |values: &[&str]| {
        if rng.u8(..7) == 0 { "NULL".to_owned() } else { format!("'{}'", pick(rng, values)) }
    };
    let rows = (0..40)
        .map(|id| format!("({id}, {})", columns.iter().map(|(_, _, values)| value(values)).join(", ")))
        .join(", ");
    let casts = columns.iter().map(|(name, ty, _)| format!("CAST({name} AS {ty}) AS {name}")).join(", ");
    format!(
        "CREATE TEMPORARY VIEW t AS SELECT id, {casts} FROM VALUES {rows} t(id, {})",
        columns.iter().map(|(name, ..)| name).join(", ")
    )
}

fn start(rng: &mut Rng) -> Vec<String> {
    vec!["SET TIME ZONE 'Europe/Berlin'".into(), table(rng), "SET spark.sql.ansi.enabled=false".into()]
}

fn seed() -> u64 {
    std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap())
}

#[test]
#[ignore = "needs Apache Spark"]
fn random_expressions_have_sparks_values_in_both_modes() {
    let rng = &mut Rng::with_seed(seed());
    let mut statements = start(rng);
    let random = |rng: &mut Rng| {
        let letter = pick(rng, &FORMS).0;
        expression(rng, letter, 2)
    };
    statements.extend((0..300).map(|_| format!("SELECT id, {} FROM t", random(rng))).collect_vec());
    statements.push("SET spark.sql.ansi.enabled=true".into());
    // One row at a time, since almost any expression fails for some row.
    statements.extend(
        (0..300).map(|_| format!("SELECT {} FROM t WHERE id = {}", random(rng), rng.u8(..40))).collect_vec(),
    );
    assert_same(&session(&[]), &statements, &answers(&statements));
}

#[test]
#[ignore = "needs Apache Spark"]
fn random_queries_have_sparks_rows_however_they_are_planned() {
    let rng = &mut Rng::with_seed(seed());
    let mut statements = start(rng);
    for form in QUERIES.iter().cycle().take(8 * QUERIES.len()) {
        let form = form
            .replace('@', &pick(rng, &COLUMNS).0.to_string())
            .replace('&', pick::<&str>(rng, &["INNER", "LEFT", "RIGHT", "FULL"]));
        statements.push(fill(rng, &form, ' ', 1));
    }
    let theirs = answers(&statements);
    assert_same(&session(&[]), &statements, &theirs);
    // With these, every join is shuffled, the larger ones are merged, and every bucket is a task.
    statements[1] = statements[1].replacen("SELECT", "SELECT /*+ REPARTITION(3) */", 1);
    for bytes in ["1k", "20"] {
        let settings = [
            ("spark.sql.autoBroadcastJoinThreshold", "-1"),
            ("spark.sql.adaptive.advisoryPartitionSizeInBytes", bytes),
            ("spark.sql.shuffle.partitions", "3"),
        ];
        assert_same(&session(&settings), &statements, &theirs);
    }
}
