# Runs a shuffle in which each executor fetches from all others, and prints what its parts cost.
# The argument is the number of executors.
executors <- as.integer(commandArgs(trailingOnly = TRUE)[[1L]])
tasks <- 2L * executors
suppressMessages(library(SparkR))
invisible(sparkR.session())

status <- function(process, field) {
  lines <- readLines(sprintf("/proc/%d/status", process))
  as.integer(gsub("[^0-9]", "", grep(paste0("^", field, ":"), lines, value = TRUE)))
}
driver <- status(Sys.getpid(), "PPid")
workers <- as.integer(system2("pgrep", c("-P", status(driver, "PPid"), "-f", "executor$"), stdout = TRUE))
stopifnot(length(workers) == executors)
kilobytes <- function(processes) mean(vapply(processes, status, 0L, "RssAnon"))
descriptors <- function() length(dir(sprintf("/proc/%d/fd", workers))) / executors

seconds <- function(hint, rows) {
  query <- "SELECT sum(id) FROM (SELECT %s id FROM range(0, %d, 1, %d))"
  took <- system.time(total <- collect(sql(sprintf(query, hint, rows, tasks)))[[1L]])[["elapsed"]]
  stopifnot(total == rows * (rows - 1) / 2)
  took
}
shuffle <- function() seconds(sprintf("/*+ REPARTITION(%d, id) */", tasks), 10L * tasks * tasks)

invisible(seconds("", tasks))
alone <- c(kilobytes(workers), descriptors())
first <- shuffle()
connected <- c(kilobytes(workers), descriptors())
costs <- c(
  idle_executor_kb = alone[[1L]],
  kb_for_each_peer = (connected[[1L]] - alone[[1L]]) / (executors - 1L),
  descriptors_for_each_peer = (connected[[2L]] - alone[[2L]]) / (executors - 1L),
  driver_kb = kilobytes(driver),
  first_shuffle_seconds = first,
  microseconds_for_each_block = 1e6 * min(shuffle(), shuffle()) / tasks^2
)
cat(sprintf("%s/%d\t%.4g\n", names(costs), executors, costs), sep = "")
