# What an R function may return for a schema, and how its rows reach it.
suppressMessages(library(SparkR))
invisible(sparkR.session())
one <- createDataFrame(data.frame(n = 1L))

stored <- function(value, type) {
  result <- dapply(one, function(part) list2DF(list(1L, value)), paste("first INT, second", type))
  tryCatch(collect(selectExpr(result, "string(second)"))[[1L]], error = conditionMessage)
}
taken <- function(value, type, text) stopifnot(identical(stored(value, type), text))
refused <- function(value, type, text) {
  stopifnot(grepl(paste0("the column `second` is .* cannot hold ", text), stored(value, type)))
}

taken(2L, "DOUBLE", "2.0")
taken(2^53, "BIGINT", "9007199254740992")
taken(-128, "TINYINT", "-128")
taken(TRUE, "INT", "1")
taken(-0.05, "DECIMAL(3, 2)", "-0.05")
taken(factor("level"), "STRING", "level")
taken(19000, "DATE", "2022-01-08")
taken(I(list(c(1, NA))), "ARRAY<INT>", "[1, null]")
taken(list(list(1L, "a")), "STRUCT<n: BIGINT, s: STRING>", "{1, a}")
taken(list(list2env(list(k = 1))), "MAP<STRING, INT>", "{k -> 1}")
taken(structure(5e-324, class = "integer64"), "BIGINT", "1")
for (missing in list(NA, NA_character_, NaN, list(NULL))) taken(missing, "INT", NA_character_)
taken(NA, "ARRAY<INT>", NA_character_)

refused(1.5, "INT", "the numeric 1.5")
refused(128L, "TINYINT", "the integer 128")
refused(2^63, "BIGINT", "the numeric 92233720368")
refused(Inf, "INT", "the numeric inf")
refused(0.125, "DECIMAL(3, 2)", "the numeric 0.125")
refused(10, "DECIMAL(3, 2)", "the numeric 10")
refused("1", "INT", "the character \"1\"")
refused(1, "STRING", "the numeric 1")
refused(2L, "BOOLEAN", "integer values")
refused(Sys.Date(), "TIMESTAMP", "Date values")
refused(1i, "DOUBLE", "complex values")
refused(list(1:2), "INT", "a integer of length 2")
refused(list(sum), "STRING", "a builtin")

outcome <- function(func, schema = "a INT, b INT") {
  tryCatch(count(dapply(one, func, schema)), error = conditionMessage)
}
stopifnot(
  outcome(function(part) data.frame()) == 0,
  outcome(function(part) NULL) == 0,
  outcome(function(part) data.frame(a = character())) == 0,
  outcome(function(part) cbind(1:3, 4:6)) == 3,
  grepl("the column `b` is int, and cannot hold nothing", outcome(function(part) part)),
  grepl("has given a column 3 too", outcome(function(part) data.frame(1L, 2L, 3L))),
  grepl("must return a data.frame, and has returned numeric", outcome(function(part) 1)),
  grepl("Error in log(\"text\"): non-numeric", outcome(function(part) log("text")), fixed = TRUE)
)

# Groups that are smaller than a batch, that end with one, and that span several.
# NaN and -0 are keys like any other.
rows <- sql("SELECT id, CASE WHEN id < 8192 THEN double('NaN')
  WHEN id < 40000 THEN if(id % 2 = 0, -0.0D, 0.0D)
  WHEN id < 40010 THEN NULL ELSE double(id div 7) END AS key FROM range(0, 60000, 1, 3)")
outline <- function(key, part) {
  data.frame(rows = nrow(part), first = part$id[[1L]], sorted = !is.unsorted(part$id))
}
local_rows <- collect(rows)
sizes <- table(paste0("key", local_rows$key))
groups <- gapplyCollect(rows, "key", outline)
stopifnot(all(groups$sorted), identical(sort(groups$rows), sort(as.vector(sizes))))

# Nothing runs until an action, and dates and times that were only passed through are unchanged.
invisible(dapply(one, function(part) stop("too early"), "n INT"))
times <- sql("SELECT timestamp_micros(1700000000000000 + id * 7919) AS at,
  date_from_unix_date(int(id)) FROM range(999)")
stopifnot(count(exceptAll(times, dapply(times, function(part) part, schema(times)))) == 0)

drawn <- count(sample(sql("SELECT * FROM range(10000)"), TRUE, 2.5, 1L))
stopifnot(abs(drawn - 25000) < 600, identical(freqItems(rows, "key", 0.5)[[1L]], list(list(0))))
cat("right\n")
