# Seeded random frames, there and back. This must print the same on Firesteel and on Apache Spark.
suppressMessages(library(SparkR))
invisible(sparkR.session())
set.seed(7L)

pick <- function(values, rows) values[base::sample(length(values), rows, replace = TRUE)]
random_frame <- function(rows) {
  frame <- data.frame(
    int = pick(c(NA, 0L, -1L, .Machine$integer.max, -.Machine$integer.max), rows),
    double = pick(c(NA, NaN, Inf, -Inf, 0, 1e-310, 2^53 + 2, rnorm(5L)), rows),
    logical = pick(c(NA, TRUE, FALSE), rows),
    text = pick(
      c(NA, "NA", "", " a ", "x\ny", "\u00e9\u674e\U0001F525", iconv("\u00f1", "UTF-8", "latin1")), rows
    ),
    factor = pick(factor(c(NA, "low", "high")), rows),
    date = pick(as.Date(c(NA, "1970-01-01", "1901-02-03", "2024-02-29", "9999-12-31")), rows),
    time = pick(.POSIXct(c(NA, 0, -86400, 1710054000.5, runif(5L) * 2e9), "Asia/Tokyo"), rows)
  )
  frame$raw <- pick(list(as.raw(0L), as.raw(0:255), as.raw(c(255L, 1L))), rows)
  frame
}
exactly <- function(value) dput(value, control = c("keepNA", "keepInteger", "showAttributes", "hexNumeric"))

for (rows in c(1L, 2L, 25L)) {
  frame <- createDataFrame(random_frame(rows), numPartitions = 2L)
  print(frame)
  exactly(collect(frame))
  seen <- selectExpr(frame, "string(time)", "string(date)", "isnan(double)", "hex(text)", "hour(time)")
  exactly(collect(seen))
}
exactly(collect(frame[, c("text", "factor")], stringsAsFactors = TRUE))
exactly(collect(limit(frame, 0L)))

# Through a function, which sees dates and times as numbers.
simple <- frame[, c("int", "double", "logical", "text")]
exactly(collect(dapply(simple, function(part) part, schema(simple))))
exactly(dapplyCollect(frame[, c("int", "date", "time", "raw")], function(part) part))
dated <- function(key, rows) data.frame(key = format(key[[1L]]), class = class(key[[1L]]), rows = nrow(rows))
exactly(gapplyCollect(coalesce(frame, 1L), "date", dated))

# Types that R has no vector of.
exactly(collect(sql("SELECT 9007199254740993L, 1Y, 2S, 0.1F, 12345678901234567890.123456789, double('NaN'),
  bigint(NULL), NULL, array(1, NULL), array(array('a'), array()),
  named_struct('d', DATE '2020-01-02', 'n', NULL)")))
exactly(as.list(collect(sql("SELECT map('b', array(1.5D), 'a', NULL) AS m"))$m[[1L]], sorted = TRUE))

member <- function(x, y) structure(list(x = x, y = y), class = "struct")
nested <- list(
  list(list(1L, NA), member("a", list(2.5)), list2env(list(k = TRUE)), as.POSIXlt("2020-01-02 03:04:05")),
  list(3:4, member(NA, list(1, 2)), NA, NA)
)
frame <- createDataFrame(nested, c("array", "struct", "map", "time"))
print(frame)
showDF(frame, truncate = FALSE)
exactly(collect(drop(frame, "map")))
exactly(SparkR:::collectRDD(SparkR:::toRDD(drop(frame, "map"))))
