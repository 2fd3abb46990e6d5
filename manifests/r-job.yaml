# A SparkR script, written inline: fits a model in each of three tasks, and then counts words.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: r-job
spec:
  type: R
  source: |
    library(SparkR, warn.conflicts = FALSE)
    invisible(sparkR.session(appName = "r-job"))

    fits <- spark.lapply(1:3, function(degree) {
      base::summary(lm(mpg ~ poly(wt, degree), data = mtcars))$r.squared
    })
    cat(sprintf("degree %d: R squared is %.3f\n", 1:3, unlist(fits)), sep = "")

    # SparkR keeps its RDD functions private, hence the three colons.
    lines <- SparkR:::textFile(SparkR:::getSparkContext(), "data/fire.txt")
    words <- SparkR:::flatMap(lines, function(line) strsplit(line, " ")[[1]])
    pairs <- SparkR:::map(words, function(word) list(word, 1L))
    counts <- SparkR:::collectRDD(SparkR:::reduceByKey(pairs, "+", 2L))
    counts <- setNames(sapply(counts, `[[`, 2), sapply(counts, `[[`, 1))
    top <- counts[order(-counts, names(counts))][1:3]
    cat(sprintf("%s\t%d\n", names(top), top), sep = "")

    sparkR.session.stop()
  driver:
    coreRequest: 100m
    memory: 512m
  executor:
    instances: 2
    coreRequest: 100m
    memory: 512m
