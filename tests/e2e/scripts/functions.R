# SparkR's functions. This must print the same names, types and values on Firesteel and on Apache Spark.
suppressMessages(library(SparkR))
invisible(sparkR.session())

rows <- sql("SELECT * FROM VALUES
  (3, 0.25D, ' Hello, wörld ', DATE '2024-02-29', TIMESTAMP '2024-03-10 12:34:56.789', array(3, 1, NULL, 3),
   map('a', 1, 'b', 2), named_struct('x', 1, 'y', 'z'), '{\"x\": 7}'),
  (12, 0.75D, 'abc', DATE '1969-12-31', TIMESTAMP '1999-12-31 23:59:59', array(2), map('c', 3),
   named_struct('x', 2, 'y', 'w'), '{}'),
  (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL) AS t(i, x, s, d, t, a, m, r, j)")
for (name in columns(rows)) assign(name, rows[[name]])

check <- function(columns) {
  frame <- select(rows, columns)
  types <- sapply(dtypes(frame), paste, collapse = ": ")
  names(frame) <- paste0("c", seq_along(types))
  values <- collect(select(frame, lapply(columns(frame), function(name) cast(column(name), "string"))))
  cat(paste(types, "=", lapply(values, paste, collapse = " | ")), sep = "\n")
}
each <- function(names, ...) lapply(strsplit(names, "\\s+")[[1L]], function(name) get(name)(...))

check(each("abs acos asin atan ceil cos cosh cot csc degrees exp expm1 floor ln log10 log1p log2 negate
  positive radians rint round bround sec sign sin sinh sqrt tan tanh isnan", x))
check(each("bin bitwise_not factorial hex hash xxhash64 timestamp_seconds from_unixtime", i))
check(each("ascii base64 bit_length crc32 initcap length lower ltrim md5 octet_length reverse rtrim sha1
  soundex trim upper", s))
check(each("dayofmonth dayofweek dayofyear hour last_day minute month quarter second to_date to_timestamp
  unix_timestamp weekofyear year", t))
check(each("array_distinct array_max array_min size sort_array to_json", a))
check(each("map_entries map_keys map_values", m))
check(each("atan2 hypot pmod nanvl greatest least coalesce create_array struct concat", x, i))
check(each("array_except array_intersect array_union arrays_overlap arrays_zip", a, a))
check(each("shiftleft shiftright shiftrightunsigned format_number", i, 2L))
check(each("ltrim rtrim trim", s, " a"))
check(c(each("add_months date_add date_sub", d, 1L), each("datediff months_between", t, d)))
check(each("array_contains array_position array_remove array_repeat element_at", a, 1L))
check(list(
  conv(i, 10L, 2L), concat_ws("-", s, i), format_string("%s:%d", s, i), instr(s, "l"), locate("l", s, 4L),
  lpad(s, 5L, "*"), rpad(s, 5L, "*"), levenshtein(s, upper(s)), overlay(s, lit("_"), 2L), sha2(s, 256L),
  regexp_extract(s, "(l+)", 1L), regexp_replace(s, "[aeiou]", "#"), repeat_string(s, 2L),
  substring_index(s, ",", 1L), translate(s, "ab", "AB"), decode(encode(s, "UTF-8"), "UTF-8"), rlike(s, "^a"),
  ilike(s, "A%"), endsWith(s, "c"), i %<=>% NULL, isNotNull(i), isNaN(x), not(i > 4L),
  width_bucket(x, lit(0), lit(1), i), split_string(s, ",")
))
check(list(
  date_format(t, "yyyy/MM/dd"), date_trunc("hour", t), trunc(d, "month"), next_day(d, "Mon"),
  from_utc_timestamp(t, "Asia/Tokyo"), to_utc_timestamp(t, "Asia/Tokyo"),
  to_date(lit("01/02/2020"), "dd/MM/yyyy"), make_date(i, i, i)
))
check(list(
  array_join(a, "-", "?"), slice(a, 1L, 2L), flatten(create_array(a, a)), getItem(a, 0L), getItem(m, "a"),
  getField(r, "y"), create_map(lit("k"), i), to_csv(r), from_json(j, "x INT"),
  from_csv(cast(i, "string"), "n INT"), schema_of_json("{\"k\": [1]}"),
  otherwise(when(i > 4L, "big"), "small")
))
lambdas <- list(
  array_transform(a, function(value, index) value * index), array_filter(a, function(value) value > 1L),
  array_sort(a), array_exists(a, isNull),
  array_aggregate(a, lit(0L), function(total, value) total + coalesce(value, lit(0L))),
  arrays_zip_with(a, a, function(left, right) left + right), map_filter(m, function(k, v) v > 1L),
  transform_values(m, function(k, v) v + i), withField(r, "x", x), dropFields(r, "x")
)
check(Map(alias, lambdas, paste0("lambda", seq_along(lambdas))))
check(c(
  each("avg mean count max min sum collect_list first last product sd stddev
    stddev_pop var variance var_pop skewness", i),
  each("corr covar_pop covar_samp max_by min_by", i, x),
  list(last(i, na.rm = TRUE), percentile_approx(x, c(0.1, 0.9)), count(column("*")))
))
check(each("sum_distinct n_distinct approx_count_distinct", i))
for (generator in each("explode explode_outer posexplode posexplode_outer", a)) check(list(i, generator))
