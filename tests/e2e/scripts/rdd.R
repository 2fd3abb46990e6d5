# Exercises SparkR's RDD functions, and stops at the first wrong answer.
library(SparkR, warn.conflicts = FALSE)
options(warn = 2L)
invisible(sparkR.session(sparkConfig = list(spark.r.maxAllocationLimit = 100000L)))
rdd <- asNamespace("SparkR")
context <- rdd$getSparkContext()
check <- function(found, expected) {
  if (!identical(found, expected)) stop("found ", deparse(found), " in place of ", deparse(expected))
}

offset <- 10L
check(spark.lapply(1:3, function(n) n + offset), list(11L, 12L, 13L))
check(spark.lapply(list(), identity), list())
check(spark.lapply(list("é", NA, 2.5), identity), list("é", NA, 2.5))
check(anyDuplicated(spark.lapply(1:6, function(n) runif(1L))), 0L)
leaks <- spark.lapply(1:6, function(n) {
  on.exit(assign("left_behind", n, envir = globalenv()))
  print("a worker's output")
  exists("left_behind")
})
check(unique(leaks), list(FALSE))

# "Aa" and "BB" have the same hash.
writeLines(c("Aa BB café", "", "BB café BB"), "words.txt")
words <- rdd$flatMap(rdd$textFile(context, "words.txt", 3L), function(line) strsplit(line, " ")[[1L]])
counts <- rdd$reduceByKey(rdd$map(words, function(word) list(word, 1L)), "+", 2L)
rdd$saveAsTextFile(counts, "counts")
saved <- unlist(rdd$collectRDD(rdd$textFile(context, "counts")))
check(sort(saved, method = "radix"), c("Aa, 1", "BB, 3", "café, 2"))

# Large enough to travel in a file.
numbers <- rdd$parallelize(context, as.numeric(1:50000), 4L)
check(rdd$reduce(numbers, "+"), 1250025000)
check(rdd$takeRDD(numbers, 2L), list(1, 2))
check(rdd$countRDD(rdd$unionRDD(numbers, numbers)), 100000L)

setCheckpointDir("saved")
draws <- rdd$checkpointRDD(rdd$cacheRDD(rdd$map(rdd$parallelize(context, 1:4, 2L), function(n) runif(1L))))
first <- rdd$collectRDD(draws)
check(rdd$collectRDD(rdd$unpersistRDD(draws)), first)

check(sparkR.conf("spark.unset", "fallback")[[1L]], "fallback")
sparkR.session.stop()
invisible(sparkR.session(appName = "second"))
check(sparkR.conf("spark.app.name")[[1L]], "second")
cat("right with", commandArgs(trailingOnly = TRUE), "\n")
