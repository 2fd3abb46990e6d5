# Awkward uses of SparkR, and the web UI after them. Prints each one's name, scale, least time in seconds and
# answer. The arguments are the scale, and the address of the first stage's page within the UI.
source(Sys.getenv("TIMING_SCRIPT"))
arguments <- commandArgs(trailingOnly = TRUE)
scale <- as.integer(arguments[[1L]])
suppressMessages(library(SparkR))
invisible(sparkR.session(sparkConfig = list(spark.sql.shuffle.partitions = "4")))

numbers <- function(columns, rows, partitions = 2L) {
  sql(sprintf("SELECT %s FROM range(0, %d, 1, %d)", paste(columns, collapse = ", "), rows, partitions))
}
total <- function(frame, column) collect(selectExpr(frame, sprintf("sum(%s)", column)))[[1L]]
# The pattern has a phrase of each engine's page.
page_has <- function(path, pattern) {
  stopifnot(any(grepl(pattern, readLines(paste0(sparkR.uiWebUrl(), path), warn = FALSE))))
  1
}

workloads <- list(
  partitions = function() total(numbers("id", 100000L, 1000L * scale), "id"),
  stage_page = function() page_has(arguments[[2L]], "Part of job 0|Total Time Across All Tasks"),
  small_jobs = function() sum(vapply(seq_len(20L * scale), function(n) count(numbers("id", n)), 0)),
  jobs_page = function() page_has("/", "Cores busy|Completed Jobs"),
  withColumn = function() {
    frame <- numbers("id AS c0", 100000L)
    for (step in seq_len(20L * scale)) {
      frame <- withColumn(frame, paste0("c", step), (frame[[paste0("c", step - 1L)]] * 3L + step) %% 1000L)
    }
    total(frame, paste0("c", step))
  },
  wide = function() sum(collect(numbers(sprintf("int(id %% %1$d) AS c%1$d", 1:300), 200L * scale))),
  long_strings = function() sum(nchar(collect(numbers("repeat(md5(string(id)), 150)", 1000L * scale))[[1L]])),
  nested = function() {
    frame <- numbers(c("sequence(0, int(id % 9)) AS list", "named_struct('n', int(id)) AS s"), 2000L * scale)
    sum(unlist(collect(frame)))
  },
  skewed_gapply = function() {
    frame <- numbers(c("int(if(id % 10 < 8, 0, id % 200)) AS key", "double(id) AS value"), 20000L * scale)
    middle <- function(key, rows) data.frame(value = median(rows$value))
    total(gapply(frame, "key", middle, "value DOUBLE"), "value")
  }
)

for (name in names(workloads)) report(paste0(name, "/x", scale), workloads[[name]])
