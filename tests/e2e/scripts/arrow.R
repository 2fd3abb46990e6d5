# With SparkR's Arrow setting on. This must print the same on Firesteel and on Apache Spark.
suppressMessages(library(SparkR))
invisible(sparkR.session(sparkConfig = list(
  spark.sql.execution.arrow.sparkr.enabled = "true", spark.sql.session.timeZone = "Asia/Tokyo"
)))

rows <- data.frame(
  int = c(1L, NA, 3L), double = c(NaN, NA, 0.5), text = c("\u00e9", NA, ""), flag = c(NA, TRUE, FALSE),
  date = as.Date("2024-02-29") + c(0, NA, 1), time = .POSIXct(c(0, 1.5e9 + 0.25, NA), "UTC")
)
frame <- createDataFrame(rows, numPartitions = 2L)
classes <- function(key, part) {
  data.frame(flag = key[[1L]], classes = toString(sapply(part, function(each) class(each)[[1L]])))
}
results <- list(
  frame, sql("SELECT 1L AS small, 9007199254740993L AS large"),
  dapply(frame, function(part) part, schema(frame)),
  arrange(gapply(frame, "flag", classes, "flag BOOLEAN, classes STRING"), "flag")
)
for (result in results) {
  showDF(result, truncate = FALSE)
  str(as.list(collect(result)))
}
