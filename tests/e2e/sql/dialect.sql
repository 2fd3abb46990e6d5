-- Literals and arithmetic.
SELECT 1Y, 1S, 1, 3000000000, 1L, 1.50, 0.001, 1e2, 1F, 1D, 12BD, -2147483648, 99999999999999999999, x'4142', r'\n', 'a' 'b', '\u00e9\t', "q";
SELECT 9 / 4, 9 div 4, -9 % 4, pmod(-9, 4), 2.50 * 1.1, 1.0 / 7, 10.5 % 3, 1 + 2 * 3 - 4, 1 << 4 + 1, 6 & 3 | 8, ~5, - - 1;
SELECT 127Y + 1Y; SELECT -(-2147483648); SELECT abs(-9223372036854775808L); SELECT 1.5 / 0; SELECT 1D % 0;
SELECT CAST(1 AS DECIMAL(38, 18)) * CAST(2.5 AS DECIMAL(38, 18)), CAST(1 AS DECIMAL(38, 18)) / CAST(3 AS DECIMAL(38, 18));
SELECT 99999999999999999999999999999999999999 + 1; SELECT sum(x) FROM VALUES (9223372036854775807L), (1L) t(x);
SELECT round(0.285D, 2), round(-2.5), bround(2.5D), round(1250, -2), ceil(1.01), floor(-1.01), round(99.99, 1), abs(-0.0D), -0.0D;
SELECT 1e-4, 1234567.0D, 12345678.0D, 1.0E23, CAST(0.1 AS FLOAT), double('inf'), CAST(0.00000001 AS STRING);
SELECT '5' + 1, '5' * 1.5, '1' = 1, coalesce(NULL, '2', 3), CASE WHEN true THEN 1 ELSE 2.5 END, array(1, 2.5F), 1 IN ('1', 2);
SELECT int(' 42 '), boolean('Yes'), int(true), int(-1.9), CAST(1.255 AS DECIMAL(3, 2)), try_cast('x' AS INT), '1e3'::double, bigint(TIMESTAMP '1970-01-02');
SELECT int('1.0'); SELECT int(double('nan')); SELECT CAST(100 AS DECIMAL(2)); SELECT int(DATE '2024-01-01'); SELECT date('2023-02-29');
SELECT double('nan') = double('nan'), double('nan') > double('inf'), double('inf') - double('inf') > 0, array(0.0D) = array(-0.0D);
SELECT x, count(*) FROM VALUES (0.0D), (-0.0D), (double('nan')), (double('inf') - double('inf')) t(x) GROUP BY x;
SELECT NULL AND false, NULL OR true, NOT NULL, 1 IN (2, NULL), NULL IS UNKNOWN, true IS NOT FALSE, 1 IS DISTINCT FROM NULL, (1, 2) < (1, 3);
SELECT x FROM VALUES (0), (2), (20) t(x) WHERE x <> 0 AND 10 / x > 1;
SELECT x = 0 OR 10 / x > 1, coalesce(nullif(x, 2), 1 div x), if(x = 0, 0, 1 div x) FROM VALUES (0), (2) t(x);
-- Strings and patterns.
SELECT 'a_b' LIKE 'a\\_b', 'a%' LIKE 'a/%' ESCAPE '/', 'Ab' ILIKE 'a_', 'ab' LIKE ANY ('x%', '%b'), 'a\nb' LIKE 'a_b', 'ab' NOT LIKE ALL ('a%', 'x%');
SELECT '٣' RLIKE '\\d', 'a\n' RLIKE 'a$', 'a.b' RLIKE '\\Qa.\\E', 'é' RLIKE '\\p{Alpha}', 'aa' RLIKE '(a)\\1', 'ab' RLIKE '(?<=a)b', 'A' RLIKE '(?i)a', 'a-' RLIKE '[\\w-]{2}';
SELECT regexp_replace('abc', 'x*', '-'), regexp_replace('baaac', 'a*', '-'), split('a,b,,', ','), split('abc', ''), split('', ','), split('a|b', '\\|'), split('abc', '', 2);
SELECT substring('héllo' FROM 2 FOR 3), trim(BOTH 'x' FROM 'xax'), position('l' IN 'héllo'), lpad('é', 3, 'ab'), length('😀'), right('abc', 0), substr('abc', -5, 3), concat_ws('-', 'a', NULL, array('b', NULL), 1);
-- Dates, times and zones.
SELECT DATE '2024-01-31' + INTERVAL 1 MONTH, DATE '2024-01-31' + 1, DATE '2024-01-31' - INTERVAL '36' HOUR, TIMESTAMP '2024-03-01' - TIMESTAMP '2024-02-28 01:02:03.5', INTERVAL '1-6' YEAR TO MONTH * 2, INTERVAL 1 DAY 2 HOURS / 4, -INTERVAL '1' DAY;
SELECT date('2024'), date('2024-3-9 x'), timestamp('2024-03-09T1:2'), timestamp('2024-03-09 01:02:03+05:30'), DATE '0001-01-01', DATE '1582-10-10' + 1, CAST('2024-03-09 01:02:03Z' AS TIMESTAMP_NTZ), date('epoch');
SELECT date_format(TIMESTAMP '2024-03-09 13:02:03.123456', 'EEEE d MMM yy, hh:mm:ss.SSSS a ''at'' D Q XXX'), to_timestamp('20240309 1302', 'yyyyMMdd HHmm'), to_date('9 march 2024', 'd MMMM yyyy'), to_timestamp('12:30 AM', 'hh:mm a');
SELECT to_date('2024-3-9', 'yyyy-MM-dd'); SELECT date_format(now(), 'YYYY');
SET TIME ZONE 'America/New_York';
SELECT TIMESTAMP '2024-03-10 02:30:00', TIMESTAMP '2024-03-09 12:00:00' + INTERVAL 1 DAY, TIMESTAMP '2024-03-10 01:30:00' + INTERVAL 1 HOUR, unix_timestamp(TIMESTAMP '2024-11-03 01:30:00'), date(timestamp_seconds(0)), hour(timestamp_seconds(0)), date_trunc('day', timestamp_seconds(0)), TIMESTAMP '2024-03-11' - TIMESTAMP '2024-03-10', from_unixtime(4e9), hour(TIMESTAMP_NTZ '2024-03-10 02:30:00');
SET TIME ZONE 'UTC';
-- Nested values.
SELECT s.a, s.*, m['k'], m['none'], m.k, l[1].a, l.a FROM (SELECT struct(1 AS a) s, map('k', 2) m, array(struct(3 AS a), struct(4 AS a)) l);
SELECT transform(l, (x, i) -> filter(l, y -> y > x + n - i)), aggregate(l, 0, (a, x) -> a + x * n), exists(l, x -> x > n) FROM VALUES (array(1, 2, 3), 1), (array(), 2), (NULL, 3), (array(NULL, 5), 9) t(l, n);
SELECT map(1, 1, 1, 2); SELECT map(NULL, 1); SELECT element_at(array(1), 0);
SELECT from_json(j, 'a INT, b ARRAY<STRING>, c STRUCT<d: DOUBLE>'), get_json_object(j, '$.b[0]') FROM VALUES ('{"a": 1, "b": ["x", 2], "c": {"d": "NaN"}}'), ('{"a": "x", "b": []}'), ('{a'), (''), (NULL), ("{'a': 5}") t(j);
SELECT from_json(j, 'a STRING'), from_json(j, 'MAP<STRING, STRING>'), get_json_object(j, '$.a') FROM VALUES ('{"a": {"é" : [1.50, "\\u0041", 1e3, 12345678901234567890123]}}'), ('{"a": 1.50}'), ('{"a": -0}'), ('{"a": true}'), ('{"a": [1e999]}') t(j);
SELECT from_json('{"a": NaN}', 'a STRING'), try_cast(d AS DECIMAL(5, 2)) FROM VALUES ('.5'), ('5.'), ('-1.5E+1'), ('1e'), ('1.2.3'), ('+-1'), ('.') t(d);
-- Queries.
CREATE TEMPORARY VIEW e AS SELECT * FROM VALUES (1, 'ann', 10, 100.5), (2, 'bob', 10, 80.0), (3, 'cy', 20, NULL), (4, 'di', NULL, 80.0), (5, 'Ed', 30, 7.25) t(id, name, dept, pay);
CREATE OR REPLACE TEMP VIEW d(dept, title) AS VALUES (10, 'sales'), (20, 'ops'), (40, 'legal'), (NULL, 'none');
SELECT name FROM e ORDER BY pay DESC, id; SELECT name FROM e ORDER BY dept, 1 DESC LIMIT 3 OFFSET 1; SELECT dept, name FROM e ORDER BY ALL; SELECT DISTINCT pay + 1 AS p FROM e ORDER BY p NULLS LAST;
SELECT * EXCEPT (pay), id + 1 AS n, n * 2 FROM E WHERE `NAME` > 'b'; SELECT nme FROM e; SELECT dept FROM e, d; SELECT name, count(*) FROM e GROUP BY dept;
SELECT dept AS k, sum(pay) AS pay FROM e GROUP BY k HAVING sum(pay) > 5 AND pay < 1000 ORDER BY count(*), k; SELECT dept % 20, max(name) FROM e GROUP BY ALL; SELECT 1 FROM e HAVING true;
SELECT count(*), count(pay), count(DISTINCT pay), sum(DISTINCT pay), avg(DISTINCT dept), count(DISTINCT dept, pay), sum(id) FILTER (WHERE pay > 50), min(name), sort_array(collect_set(pay)) FROM e;
SELECT count(*), sum(id), avg(pay), max(name), collect_list(id), stddev(id) FROM e WHERE id > 9; SELECT dept, count(DISTINCT pay), avg(DISTINCT pay) FROM e GROUP BY dept;
SELECT dept, pay, grouping(dept), grouping_id(), sum(id), count(dept) FROM e GROUP BY CUBE (dept, pay); SELECT dept, count(*) FROM e GROUP BY dept WITH ROLLUP HAVING grouping(dept) = 0; SELECT dept, name, count(*) FROM e GROUP BY GROUPING SETS ((dept), (dept), (name, dept), ());
SELECT * FROM e FULL JOIN d USING (dept); SELECT d.dept, e.* FROM e NATURAL RIGHT JOIN d; SELECT * FROM e ANTI JOIN d ON e.dept = d.dept; SELECT * FROM e JOIN d ON e.dept <=> d.dept; SELECT id, title FROM e FULL JOIN d ON e.dept > d.dept + 5; SELECT id, title FROM e LEFT JOIN d ON e.dept = d.dept AND id > 1;
SELECT id FROM e WHERE dept NOT IN (SELECT dept FROM d); SELECT id FROM e WHERE dept NOT IN (SELECT dept FROM d WHERE dept > 0); SELECT id FROM e WHERE dept NOT IN (SELECT dept FROM d WHERE false); SELECT id FROM e WHERE (dept, 'ops') NOT IN (SELECT dept, title FROM d);
SELECT id, dept IN (SELECT dept FROM d), dept NOT IN (SELECT dept FROM d WHERE dept > 0), EXISTS (SELECT 1 FROM d WHERE d.dept = e.dept) FROM e; SELECT id FROM e WHERE id = 5 OR EXISTS (SELECT * FROM d WHERE d.dept = e.dept AND title > name);
SELECT title, (SELECT count(*) FROM e WHERE e.dept = d.dept), (SELECT max(pay) + 1 FROM e WHERE e.dept = d.dept), (SELECT count(*) + 1 FROM e WHERE e.dept = d.dept) FROM d; SELECT id, (SELECT title FROM d WHERE d.dept = e.dept) FROM e; SELECT (SELECT name FROM e WHERE e.dept = d.dept) FROM d;
SELECT title FROM d WHERE (SELECT count(*) FROM e WHERE e.dept = d.dept) = 0; SELECT (SELECT id FROM e WHERE id > 9), ((SELECT max(id) FROM e) + 1); SELECT id FROM e a WHERE pay NOT IN (SELECT pay FROM e b WHERE b.dept = a.dept AND b.id <> a.id);
SELECT id, x FROM e, LATERAL (SELECT title AS x FROM d WHERE d.dept = e.dept);
WITH a AS (SELECT dept, sum(pay) s FROM e GROUP BY dept), b(k) AS (SELECT dept FROM a) SELECT * FROM a x JOIN a y ON x.s < y.s JOIN b ON k = y.dept;
SELECT dept FROM e UNION SELECT dept FROM d ORDER BY dept; SELECT pay FROM e UNION ALL SELECT 1 UNION ALL SELECT NULL; SELECT dept FROM e INTERSECT SELECT dept FROM d; SELECT dept FROM e EXCEPT ALL SELECT dept FROM d; SELECT pay FROM e INTERSECT ALL (SELECT pay FROM e WHERE id > 1); (SELECT id FROM e ORDER BY id LIMIT 2) MINUS SELECT 1;
SELECT id, rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w, sum(id) OVER w, count(*) OVER () FROM e WINDOW w AS (ORDER BY pay);
SELECT id, lag(name) OVER w, lead(pay, 2, id) OVER w, lag(pay) IGNORE NULLS OVER w, last(pay, true) OVER w, nth_value(name, 2) OVER w, ntile(3) OVER w, collect_list(dept) OVER w FROM e WINDOW w AS (ORDER BY id);
SELECT id, avg(pay) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING), max(name) OVER (ORDER BY dept DESC RANGE BETWEEN 10 PRECEDING AND CURRENT ROW), sum(id) OVER (ORDER BY id ROWS BETWEEN 2 FOLLOWING AND UNBOUNDED FOLLOWING), count(*) OVER (ORDER BY DATE '2024-01-01' + id RANGE INTERVAL 2 DAYS PRECEDING), min(pay) OVER (PARTITION BY dept) FROM e;
SELECT dept, sum(sum(pay)) OVER (ORDER BY dept), row_number() OVER (ORDER BY max(id)) FROM e GROUP BY dept;
SELECT id, p, c FROM e LATERAL VIEW OUTER posexplode(if(id = 1, array(), split(name, ''))) v AS p, c; SELECT id, explode(map(name, pay)) FROM e; SELECT * FROM explode(array(1, 2)) t(x); SELECT id, x FROM e, LATERAL explode(sequence(1, id)) t(x);
SELECT * FROM (SELECT dept, pay, id % 2 AS odd FROM e) PIVOT (sum(pay) s, count(*) c FOR dept IN (10, 20 AS ops, 99)); SELECT * FROM (SELECT id, dept, id * 2 AS twice FROM e) UNPIVOT (v FOR k IN (dept, twice AS t));
SELECT /*+ REPARTITION(3), BROADCAST(e) */ id FROM e; SELECT id FROM e DISTRIBUTE BY dept SORT BY id; SELECT * FROM range(10, 0, -4); FROM d SELECT title; TABLE d;
CACHE TABLE c AS SELECT id FROM e WHERE id > 3; SELECT * FROM c; UNCACHE TABLE c; DESCRIBE e; DROP VIEW c; SELECT * FROM c;
-- Decimals keep their last digit, and a random argument is drawn once.
SELECT abs(CAST(-1.0000000001 AS DECIMAL(38, 10))), pmod(CAST(-1e-18BD AS DECIMAL(38, 18)), CAST(1 AS DECIMAL(38, 18))), pmod(-7.5, 2), pmod(-7.5, -2.25), abs(-0.0D), abs('-2'), abs(NULL);
SELECT abs(-128Y); SELECT sum(x), avg(x), double(max(x)) FROM VALUES (9223372036854775807L), (-9223372036854775807L), (-4294967297L), (9007199254740993L) t(x);
SELECT count_if(a < 0), count_if(b = 0), round(avg(int(c)), 1), max(size(d)), min(size(d)) FROM (SELECT abs(randn(1)) AS a, nullif(floor(rand(2) * 3), 0) AS b, rand(3) BETWEEN 0.3 AND 0.6 AS c, array_remove(array(0, 1, 2), int(rand(4) * 3)) AS d FROM range(0, 3000, 1, 1));
-- Patterns that end by taking the rest of a line, and matches that are dense.
SELECT regexp_replace(s, '^h://(?:w\\.)?([^/]+)/.*$', '$1<$0>'), regexp_extract(s, '(\\w)/.*', 0), regexp_replace(s, 'x|(/).*', '[$1]'), regexp_replace(s, '(/)\\.*', '$1$1'), regexp_extract_all(s, '(.).*') FROM VALUES ('h://w.ax/b.c'), ('h://a/b\nc/x'), ('h://a/b\n'), ('h://a/é\u2028/x'), ('') t(s);
SELECT regexp_replace(repeat('a1b22c333 ', 9), '[0-9]{2,}', '#'), split(repeat('1,;', 9), '[,;]'), regexp_replace('aaaaaab\n', 'a|b$', '-', 2);
-- A temporary view is no table.
CREATE TEMPORARY VIEW shadowed AS SELECT 1 AS n; CREATE VIEW IF NOT EXISTS shadowed AS SELECT 2 AS n; DROP VIEW shadowed; SELECT * FROM shadowed;
-- The legacy rules.
SET spark.sql.ansi.enabled=false;
SELECT 2147483647 + 1, 1 / 0, 5 % 0, int('4.9'), int('x'), tinyint(300), int(1e20), '5' + 1, '1.5' > 1, coalesce(1, 'a'), array(1)[3], size(NULL), date('x'), to_date('x', 'yyyy'), CAST(100 AS DECIMAL(2)), abs(-2147483648), 1 + 1.5F;
SELECT sum(x) FROM VALUES (9223372036854775807L), (1L) t(x);
-- Grouping sets that are computed from the finest groups, and windows of time.
SELECT id % 2 AS a, id % 3 + 1, count(*), count(nullif(id, 4)), avg(id), sum(id * 1.5), max(id / 2), sum(id) FILTER (WHERE id > 3), grouping(id % 2) FROM range(12) GROUP BY ROLLUP (id % 2, id % 3 + 1) HAVING min(id) < 5;
SELECT id, count(*) FROM range(0) GROUP BY CUBE (id); SELECT id % 2, rank() OVER (ORDER BY sum(id)), sum(id % 2) FROM range(9) GROUP BY ROLLUP (id % 2);
SELECT window.start, window.end, count(*) FROM (SELECT timestamp_seconds(id * 100 - 250) AS at FROM range(9)) GROUP BY window(at, '5 minutes');
SELECT window(at, '1 day 2 hours', '10 hours', '-1 hour') FROM VALUES (TIMESTAMP '2024-03-10 12:00:00'), (NULL) t(at); SELECT window(now(), '1 month');
SELECT id, spark_partition_id() FROM (SELECT /*+ REPARTITION(3, id) */ id FROM range(9)); SELECT approx_count_distinct(id % 5) FROM range(20);
SELECT id, approx_count_distinct(nullif(id DIV 2, 1)) OVER (ORDER BY id ROWS 3 PRECEDING), approx_count_distinct(id % 2) OVER () FROM range(7);
