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

few <- rdd$parallelize(context, as.list(1:4), 2L)
table <- c(1, 4, 9, 16)
squares <- rdd$broadcastRDD(context, table)
check(rdd$collectRDD(rdd$map(few, function(n) rdd$value(squares)[[n]])), list(1, 4, 9, 16))
check(rdd$collectRDD(rdd$zipRDD(few, rdd$map(few, function(n) -n)))[[3L]], list(3L, -3L))
check(rdd$countRDD(rdd$cartesian(few, rdd$textFile(context, "words.txt"))), 12L)
lines <- rdd$coalesceRDD(rdd$textFile(context, "words.txt", 3L), 1L)
check(rdd$collectRDD(rdd$map(lines, nchar)), list(10L, 0L, 10L))
same_name <- lapply(c(10L, 20L), function(value) rdd$broadcastRDD(context, value))
invisible(list(gc(), rdd$broadcastRDD(context, pi)))
check(spark.lapply(1:2, function(n) SparkR:::value(same_name[[n]])), list(10L, 20L))
for (level in c("MEMORY_ONLY_2", "DISK_ONLY_3", "OFF_HEAP")) {
  check(rdd$countRDD(rdd$persistRDD(rdd$map(few, identity), level)), 4L)
}
rdd$saveAsObjectFile(rdd$persistRDD(few, "DISK_ONLY"), "objects")
check(rdd$collectRDD(rdd$objectFile(context, c("objects", "objects"))), as.list(c(1:4, 1:4)))

dir.create("model/weights", recursive = TRUE)
writeLines("0.5", "model/weights/first")
spark.addFile("model", recursive = TRUE)
unlink("model", recursive = TRUE)
read_weight <- function(n) readLines(spark.getSparkFiles("model/weights/first"))
check(c(read_weight(0L), spark.lapply(1:2, read_weight)), list("0.5", "0.5", "0.5"))

counts <- rdd$countByValue(rdd$parallelize(context, c(7L, 7L, 7L), 2L))
check(counts, list(list(7L, 3L)))
plus <- `+`
check(spark.lapply(1:2, function(n) plus(plus(n, n), n)), list(3L, 6L))

setCheckpointDir("saved")
draws <- rdd$checkpointRDD(rdd$cacheRDD(rdd$map(rdd$parallelize(context, 1:4, 2L), function(n) runif(1L))))
first <- rdd$collectRDD(draws)
check(rdd$collectRDD(rdd$unpersistRDD(draws)), first)

setJobGroup("nightly", "the nightly run", FALSE)
addJobTag("first")
check(list(getLocalProperty("spark.jobGroup.id"), getJobTags()), list("nightly", list("first")))

check(sparkR.conf("spark.unset", "fallback")[[1L]], "fallback")
sparkR.session.stop()
invisible(sparkR.session(appName = "second"))
check(sparkR.conf("spark.app.name")[[1L]], "second")
check(getJobTags(), list())
writeLines("other content", "model")
spark.addFile("model")
check(unique(spark.lapply(1:2, function(n) readLines(spark.getSparkFiles("model")))), list("other content"))
cat("right with", commandArgs(trailingOnly = TRUE), "\n")
