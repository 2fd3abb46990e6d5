# Prints each workload's name, size, least time in seconds and answer.
# The argument is "plain" for R alone, "arrow" for SparkR with Arrow, or "default".
source(Sys.getenv("TIMING_SCRIPT"))
mode <- commandArgs(trailingOnly = TRUE)[[1L]]
cores <- parallel::detectCores()

local_rows <- function(count) {
  id <- seq_len(count)
  data.frame(
    id = id, x = sin(id), y = id %% 1000 / 8, store = paste0("store-", id %% 8L), customer = id %/% 10L
  )
}
score <- function(part) data.frame(id = part$id, label = toupper(part$store), score = part$x * part$y)
slope <- function(key, rows) data.frame(key = key[[1L]], value = coef(lm(y ~ x, rows))[[2L]])
spend <- function(key, rows) data.frame(key = key[[1L]], value = sum(rows$y))
resample <- function(seed) {
  set.seed(seed)
  mean(replicate(10L, median(rnorm(100L))))
}

# Each takes the rows both here and on Spark.
if (mode == "plain") {
  by_group <- function(rows, column, func) {
    groups <- split(rows, rows[[column]])
    sum(mapply(function(key, group) func(list(key), group)$value, names(groups), groups))
  }
  spread <- identity
  workloads <- list(
    dapply = function(rows, frame) sum(score(rows)$score),
    gapply_few = function(rows, frame) by_group(rows, "store", slope),
    gapply_many = function(rows, frame) by_group(rows, "customer", spend),
    spark.lapply = function(rows, frame) sum(unlist(lapply(seq_len(nrow(rows) / 250L), resample)))
  )
} else {
  suppressMessages(library(SparkR))
  invisible(sparkR.session(sparkConfig = list(
    spark.sql.execution.arrow.sparkr.enabled = tolower(mode == "arrow"),
    spark.sql.shuffle.partitions = as.character(2L * cores),
    # Spark would otherwise give so little data to one task.
    spark.sql.adaptive.coalescePartitions.enabled = "false"
  )))
  total <- function(frame, column) collect(agg(frame, sum(frame[[column]])))[[1L]]
  grouped <- function(...) total(gapply(...), "value")
  spread <- function(rows) {
    frame <- cache(sql(sprintf("SELECT int(id) AS id, sin(id) AS x, id %% 1000 / 8 AS y,
      'store-' || id %% 8 AS store, int(id div 10) AS customer
      FROM range(1, %d, 1, %d)", nrow(rows) + 1L, cores)))
    count(frame)
    frame
  }
  workloads <- list(
    dapply = function(rows, frame) total(dapply(frame, score, "id INT, label STRING, score DOUBLE"), "score"),
    gapply_few = function(rows, frame) grouped(frame, "store", slope, "key STRING, value DOUBLE"),
    gapply_many = function(rows, frame) grouped(frame, "customer", spend, "key INT, value DOUBLE"),
    spark.lapply = function(rows, frame) sum(unlist(spark.lapply(seq_len(nrow(rows) / 250L), resample))),
    createDataFrame = function(rows, frame) total(createDataFrame(rows), "y"),
    collect = function(rows, frame) with(collect(frame), sum(x * y) + sum(nchar(store)))
  )
}

# The runs at the small size warm up the JVM and the workers.
for (count in as.integer(Sys.getenv("ROWS", "25000")) * c(1L, 10L)) {
  rows <- local_rows(count)
  frame <- spread(rows)
  for (name in names(workloads)) report(paste0(name, "/", count), function() workloads[[name]](rows, frame))
}
