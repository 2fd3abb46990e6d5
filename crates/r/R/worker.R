# An executor's R daemon. It loads SparkR once and forks workers, so a task starts in milliseconds.
# src/worker/protocol.rs describes the messages.

port <- as.integer(Sys.getenv("FIRESTEEL_WORKER_PORT"))
secret <- Sys.getenv("FIRESTEEL_WORKER_SECRET")
Sys.unsetenv("FIRESTEEL_WORKER_SECRET")
options(socketOptions = "no-delay", warn = 1L)
suppressPackageStartupMessages(library(SparkR))

frame_end <- -1L
frame_error <- -2L
frame_ready <- -3L
lines_per_frame <- 4096L

int_bytes <- function(value) writeBin(as.integer(value), raw(), endian = "big")
read_int <- function(con) readBin(con, "integer", endian = "big")
read_bytes <- function(con) readBin(con, "raw", readBin(con, "double", endian = "big"))

write_frame <- function(con, tag, bytes) {
  writeBin(c(int_bytes(tag), writeBin(as.double(length(bytes)), raw(), endian = "big")), con)
  if (length(bytes) > 0L) writeBin(bytes, con)
}

connect <- function() {
  con <- socketConnection("127.0.0.1", port, blocking = TRUE, open = "r+b", timeout = 1e8)
  writeBin(c(int_bytes(nchar(secret)), charToRaw(secret), int_bytes(Sys.getpid())), con)
  con
}

read_records <- function(con, task) {
  parts <- list()
  while ((count <- read_int(con)) != frame_end) {
    bytes <- read_bytes(con)
    if (task$is_text) {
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

transform_records <- function(con, task) {
  records <- read_records(con, task)
  task$func(task$partition, records)
}

# Answers each message of data frames with what `finish` makes of the function's results.
answer_frames <- function(con, task, finish) {
  func <- task$func
  while (read_int(con) != frame_end) {
    results <- .mapply(function(...) func(...), unserialize(read_bytes(con)), NULL)
    write_frame(con, 0L, pack(finish(results), "frames")) # nolint: object_usage_linter. From values.R.
  }
}

as_frame <- function(result) {
  if (is.null(result) || is.data.frame(result)) return(result)
  if (is.matrix(result)) return(as.data.frame(result))
  stop("the function must return a data.frame, and has returned ", class(result)[[1L]], call. = FALSE)
}

# The script will give all the results to rbind, which is slow for many. Those that are alike are joined here.
join_alike <- function(results) {
  first <- results[[1L]]
  types <- function(frame) vapply(frame, typeof, "")
  is_plain <- function(frame) {
    identical(class(frame), "data.frame") && all(lengths(lapply(frame, attributes)) == 0L)
  }
  if (length(results) < 2L || !is_plain(first) || length(first) == 0L) return(results)
  own <- types(first)
  is_alike <- function(frame) is_plain(frame) && identical(types(frame), own)
  if (!all(vapply(results, is_alike, NA))) return(results)
  list(list2DF(structure(.mapply(c, lapply(results, unclass), NULL), names = names(first))))
}

# In the order of Output in src/worker/mod.rs.
outputs <- list(
  lists = function(con, task) {
    write_frame(con, 0L, serialize(transform_records(con, task), NULL))
  },
  text = function(con, task) {
    lines <- enc2utf8(vapply(transform_records(con, task), as.character, ""))
    for (batch in split(lines, seq_along(lines) %/% lines_per_frame)) {
      write_frame(con, 0L, writeBin(batch, raw(), useBytes = TRUE))
    }
  },
  buckets = function(con, task) {
    records <- read_records(con, task)
    hashes <- vapply(records, function(pair) as.numeric(task$func(pair[[1L]])), 0)
    buckets <- split(unname(records), as.integer(replace(hashes, is.na(hashes), 0) %% task$buckets))
    for (bucket in names(buckets)) {
      write_frame(con, as.integer(bucket), serialize(buckets[[bucket]], NULL))
    }
  },
  rows = function(con, task) {
    write_frame(con, 0L, pack(lapply(transform_records(con, task), as_row)))
  },
  columns = function(con, task) answer_frames(con, task, function(results) lapply(results, as_frame)),
  objects = function(con, task) {
    answer_frames(con, task, function(results) list(list(lapply(join_alike(results), serialize, NULL))))
  }
)

as_row <- function(record) if (is.raw(record) || is.environment(record)) list(record) else as.list(record)

run_task <- function(con, header) {
  packages <- read_bytes(con)
  func <- read_bytes(con)
  broadcasts <- replicate(header[[5L]], list(id = read_int(con), bytes = read_bytes(con)), simplify = FALSE)
  for (package in unserialize(packages)) {
    suppressPackageStartupMessages(library(as.character(package), character.only = TRUE))
  }
  for (broadcast in broadcasts) SparkR:::setBroadcastValue(broadcast$id, unserialize(broadcast$bytes))
  task <- list(partition = header[[1L]], is_text = header[[2L]] == 1L, buckets = header[[4L]])
  set.seed(header[[6L]])
  outputs[[header[[3L]] + 1L]](con, c(task, func = unserialize(func)))
}

# What a task can leave behind that the next would notice, other than variables.
surroundings <- function() {
  list(
    search(), as.list(.Options), getwd(), Sys.getenv(names = FALSE), Sys.getlocale(), RNGkind(),
    getAllConnections(), .libPaths(), .Devices
  )
}

# A new fork is slow until it has touched its memory, so a worker takes more tasks while it is as good as new.
work <- function() {
  # A fork must never return to the daemon's loop, nor run R's clean-up on the folder that it shares.
  on.exit(tools::pskill(Sys.getpid(), tools::SIGKILL))
  con <- connect()
  original <- surroundings()
  while (length(header <- readBin(con, "integer", 6L, endian = "big")) > 0L) {
    failure <- tryCatch({
      run_task(con, header)
      NULL
    }, error = function(error) enc2utf8(trimws(as.character(error))))
    flush(stdout())
    for (place in c(globalenv(), SparkR:::.broadcastValues)) rm(list = names(place), envir = place)
    is_as_new <- is.null(failure) && identical(surroundings(), original)
    tag <- if (is_as_new) frame_ready else if (is.null(failure)) frame_end else frame_error
    # A task that needs no more rows has hung up.
    try(write_frame(con, tag, charToRaw(paste(failure, collapse = "\n"))), silent = TRUE)
    if (tag != frame_ready) break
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
