suppressMessages(library(SparkR))
invisible(sparkR.session())
stopifnot(count(createDataFrame(faithful)) == 272L)
