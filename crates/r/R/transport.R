# Faster ways for calls and data, with the same results.

# SparkR frees objects with one call each. And after an interrupt it takes the late reply for that of its next
# call, so this starts that call on a new connection, which also cancels the job.
on_load(function(namespace) {
  state <- namespace$.sparkREnv
  is_unanswered <- FALSE
  check_status <- function(status, connection) {
    if (length(status) == 0L || status >= 0L) return(namespace$handleErrors(status, connection))
    text <- namespace$readString(connection)
    is_unanswered <<- FALSE
    stop(text)
  }
  stock <- seeing(namespace$invokeJava, .toRemoveJobjs = emptyenv(), handleErrors = check_status)

  connect <- namespace$connectBackend
  reconnect <- NULL
  swap("connectBackend", function(...) {
    is_unanswered <<- FALSE
    reconnect <<- function() connect(...)
    reconnect()
  })

  swap("invokeJava", function(isStatic, objId, methodName, ...) { # nolint: object_name_linter.
    # An argument may itself be a call.
    list(...)
    if (is_unanswered && exists(".sparkRCon", state)) {
      is_unanswered <<- FALSE
      close(state$.sparkRCon)
      reconnect()
    }
    is_unanswered <<- TRUE
    unused <- names(namespace$.toRemoveJobjs)
    if (length(unused) > 0L) {
      stock(TRUE, "SparkRHandler", "rm", paste(unused, collapse = ","))
      rm(list = unused, envir = namespace$.toRemoveJobjs)
    }
    value <- stock(isStatic, objId, methodName, ...)
    is_unanswered <<- FALSE
    value
  })

  # The pause at exit is for a JVM to finish its log.
  swap("sparkR.sparkContext", seeing(namespace$sparkR.sparkContext, Sys.sleep = function(seconds) NULL))
})

# collect reads a list of values for each column, takes its length, and joins it with c(). With the tag "x"
# the backend sends each whole vector, in a list whose length is said to be the vector's.
on_load(function(namespace) {
  registerS3method("length", "whole_column", function(x) length(.subset2(x, 1L)), envir = baseenv())
  stock <- namespace$readTypedObject
  swap("readTypedObject", function(con, type) {
    if (identical(type, "x")) unserialize(con) else stock(con, type)
  })
})

# createDataFrame takes a data.frame apart into rows. This sends its columns, in the same partitions.
on_load(function(namespace) {
  stock <- namespace$createDataFrame
  # nolint start: object_name_linter.
  swap("createDataFrame", function(data, schema = NULL, samplingRatio = 1.0, numPartitions = NULL) {
    # nolint end
    is_simple <- function(column) is.null(dim(column)) && !inherits(column, "POSIXlt") && !is.raw(column)
    uses_arrow <- function() namespace$sparkR.conf("spark.sql.execution.arrow.sparkr.enabled")[[1L]] == "true"
    if (!is.data.frame(data) || any(dim(data) == 0L) || !all(vapply(data, is_simple, NA)) || uses_arrow()) {
      return(stock(data, schema, samplingRatio, numPartitions))
    }
    columns <- lapply(unname(unclass(data)), function(each) if (is.factor(each)) as.character(each) else each)
    lapply(columns, namespace$getInternalType)
    first <- lapply(columns, `[[`, 1L)
    schema <- namespace$getSchema(if (is.null(schema)) names(data) else schema, first)
    stopifnot(inherits(schema, "structType"))

    context <- namespace$getSparkContext()
    rows <- as.double(nrow(data))
    wanted <- if (is.null(numPartitions)) 1L else namespace$numToInt(numPartitions)
    widths <- lapply(Filter(is.character, columns), nchar, "bytes", keepNA = FALSE)
    bytes <- max(rows * (8 + as.double(utils::object.size(first))), sum(as.double(unlist(widths))))
    needed <- ceiling(bytes / namespace$getMaxAllocationLimit(context))
    count <- min(rows, max(wanted, needed))
    edges <- trunc(0:count * rows / count)
    slice <- function(from, to) if (count == 1L) columns else lapply(columns, `[`, (from + 1):to)
    slices <- Map(function(from, to) pack(list(slice(from, to)), "frames"), edges[-count - 1L], edges[-1L])
    file <- namespace$writeToTempFile(slices)
    on.exit(unlink(file))
    rdd <- namespace$callJStatic("org.apache.spark.api.r.RRDD", "createRDDFromFile", context, file)
    frame <- namespace$callJStatic("org.apache.spark.sql.api.r.SQLUtils", "createDF", rdd, schema$jobj)
    namespace$dataFrame(frame)
  })
})

# spark.lapply makes a task of each element. This gives a task several where there are many. Each still has
# its own copy of the function's variables, an empty global environment, fresh options and a new random seed.
on_load(function(namespace) {
  apart <- function(closure) {
    function(elements) {
      seeds <- sample.int(.Machine$integer.max, length(elements))
      run <- function(index) {
        rm(list = names(globalenv()), envir = globalenv())
        set.seed(seeds[[index]], kind = "default", normal.kind = "default", sample.kind = "default")
        before <- as.list(.Options)
        loaded <- loadedNamespaces()
        func <- unserialize(closure)
        result <- func(elements[[index]])
        # A package that has just been loaded needs the options that it has set.
        if (!identical(as.list(.Options), before) && identical(loadedNamespaces(), loaded)) {
          options(c(before, sapply(setdiff(names(.Options), names(before)), function(name) NULL)))
        }
        result
      }
      structure(lapply(seq_along(elements), run), names = names(elements))
    }
  }
  swap("spark.lapply", function(list, func) {
    context <- namespace$getSparkContext()
    tasks <- min(length(list), 4L * namespace$callJMethod(context, "defaultParallelism"))
    closure <- serialize(namespace$cleanClosure(func), NULL)
    elements <- namespace$parallelize(context, list, tasks)
    namespace$collectRDD(namespace$lapplyPartition(elements, apart(closure)))
  })
})
