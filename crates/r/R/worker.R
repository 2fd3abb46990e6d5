# An executor's R daemon. It loads SparkR once and forks a worker for each task, so a task starts in
# milliseconds and leaves nothing behind for the next. src/worker/protocol.rs describes the messages.
#
# All of it lives outside the global environment, which users' functions see.
local(envir = new.env(parent = baseenv()), {
  port <- as.integer(Sys.getenv("FIRESTEEL_WORKER_PORT"))
  secret <- Sys.getenv("FIRESTEEL_WORKER_SECRET")
  Sys.unsetenv("FIRESTEEL_WORKER_SECRET")
  options(socketOptions = "no-delay", warn = 1L)
  suppressPackageStartupMessages(library(SparkR))

  frame_end <- -1L
  frame_error <- -2L
  lines_per_frame <- 4096L

  int_bytes <- function(value) writeBin(as.integer(value), raw(), endian = "big")
  read_int <- function(con) readBin(con, "integer", endian = "big")
  read_bytes <- function(con) readBin(con, "raw", read_int(con))

  write_frame <- function(con, tag, bytes) {
    writeBin(int_bytes(c(tag, length(bytes))), con)
    if (length(bytes) > 0L) writeBin(bytes, con)
  }

  connect <- function() {
    con <- socketConnection("127.0.0.1", port, blocking = TRUE, open = "r+b", timeout = 1e8)
    writeBin(c(int_bytes(nchar(secret)), charToRaw(secret), int_bytes(Sys.getpid())), con)
    con
  }

  read_records <- function(con, is_text) {
    parts <- list()
    while ((count <- read_int(con)) != frame_end) {
      bytes <- read_bytes(con)
      if (is_text) {
        part <- readBin(bytes, "character", count)
        Encoding(part) <- "UTF-8"
        part <- as.list(part)
      } else {
        part <- unserialize(bytes)
      }
      parts[[length(parts) + 1L]] <- part
    }
    if (length(parts) == 1L) parts[[1L]] else do.call(c, parts)
  }

  # By the task's output format: lists, text, or lists split into buckets.
  write_results <- list(
    function(con, task, records) {
      write_frame(con, 0L, serialize(task$func(task$partition, records), NULL))
    },
    function(con, task, records) {
      lines <- enc2utf8(vapply(task$func(task$partition, records), as.character, ""))
      for (batch in split(lines, seq_along(lines) %/% lines_per_frame)) {
        write_frame(con, 0L, writeBin(batch, raw(), useBytes = TRUE))
      }
    },
    function(con, task, records) {
      hashes <- vapply(records, function(pair) as.numeric(task$func(pair[[1L]])), 0)
      buckets <- split(unname(records), as.integer(replace(hashes, is.na(hashes), 0) %% task$buckets))
      for (bucket in names(buckets)) {
        write_frame(con, as.integer(bucket), serialize(buckets[[bucket]], NULL))
      }
    }
  )

  run_task <- function(con) {
    header <- readBin(con, "integer", 5L, endian = "big")
    packages <- read_bytes(con)
    func <- read_bytes(con)
    broadcasts <- replicate(header[[5L]], list(id = read_int(con), bytes = read_bytes(con)), simplify = FALSE)
    records <- read_records(con, is_text = header[[2L]] == 1L)
    for (package in unserialize(packages)) {
      suppressPackageStartupMessages(library(as.character(package), character.only = TRUE))
    }
    for (broadcast in broadcasts) SparkR:::setBroadcastValue(broadcast$id, unserialize(broadcast$bytes))
    task <- list(partition = header[[1L]], buckets = header[[4L]], func = unserialize(func))
    write_results[[header[[3L]] + 1L]](con, task, records)
  }

  work <- function() {
    # A fork must never return to the daemon's loop, nor run R's clean-up on the folder that it shares.
    on.exit(tools::pskill(Sys.getpid(), tools::SIGKILL))
    set.seed(NULL)
    con <- connect()
    failure <- tryCatch({
      run_task(con)
      NULL
    }, error = function(error) enc2utf8(trimws(as.character(error))))
    flush(stdout())
    if (is.null(failure)) {
      write_frame(con, frame_end, raw())
    } else {
      write_frame(con, frame_error, charToRaw(paste(failure, collapse = "\n")))
    }
  }

  control <- connect()
  while (length(request <- read_int(control)) == 1L) {
    if (request != 0L) {
      tools::pskill(request, tools::SIGKILL)
      next
    }
    tempdir(check = TRUE)
    if (inherits(parallel:::mcfork(estranged = TRUE), "masterProcess")) {
      close(control)
      work()
    }
  }
})
