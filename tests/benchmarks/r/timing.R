# Prints a workload's name, its least time in seconds of up to three runs, and its answer.
report <- function(name, workload) {
  seconds <- numeric()
  while (length(seconds) < 3L && sum(seconds) < 8) {
    start <- Sys.time()
    answer <- workload()
    seconds <- c(seconds, as.double(Sys.time() - start, units = "secs"))
  }
  cat(sprintf("result %s %.4f %.7g\n", name, min(seconds), answer))
}
