# Runs 10,000 jobs, and prints what the engine's processes hold after half of them and after all.
suppressPackageStartupMessages(library(SparkR))
invisible(sparkR.session())

# Shuffles, a cache, R functions, files and a failure. Each is at least one job.
five_jobs <- function(seed) {
  numbers <- sql(sprintf("SELECT id %% 10 AS key, id + %d AS n FROM range(0, 1000, 1, 4)", seed))
  kept <- cache(repartition(numbers, 3L))
  stopifnot(count(kept) == 1000)
  sums <- gapply(kept, "key", function(key, rows) data.frame(sum(rows$n)), "total double")
  write.parquet(sums, file.path(tempdir(), "sums"), mode = "overwrite")
  stopifnot(sum(collect(read.parquet(file.path(tempdir(), "sums")))$total) == 499500 + 1000 * seed)
  stopifnot(identical(spark.lapply(1:2, function(n) n + 1L), list(2L, 3L)))
  stopifnot(inherits(try(collect(selectExpr(kept, "1 / (key - key)")), silent = TRUE), "try-error"))
  unpersist(kept)
}

holdings <- function() {
  # Objects in the engine are let go when R collects their handles.
  invisible(gc())
  page <- readLines(paste0(sub("/$", "", sparkR.uiWebUrl()), "/metrics"))
  pids <- system("pgrep --pgroup 0 --exact firesteel", intern = TRUE)
  stopifnot(length(pids) >= 3)
  pages <- vapply(file.path("/proc", pids, "statm"), function(file) scan(file, quiet = TRUE)[2], 0)
  disk <- system2("du", c("-sk", shQuote(Sys.getenv("TMPDIR"))), stdout = TRUE)
  c(
    round(sum(pages) * 4096 / 1e6), length(list.files(file.path("/proc", pids, "fd"))),
    as.numeric(sub("\t.*", "", disk)), sum(!startsWith(page, "#"))
  )
}

for (half in 0:1) {
  for (seed in 1:1000) five_jobs(1000L * half + seed)
  cat(holdings(), "")
}
