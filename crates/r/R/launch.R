# For an R that Firesteel did not start: each session starts a backend of its own, in place of a JVM.
# `firesteel` is the path of the program. The backend ends when its standard input closes.

on_load(wanted = function() !nzchar(Sys.getenv("EXISTING_SPARKR_BACKEND_PORT")), function(namespace) {
  backend <- NULL
  end_backend <- function() {
    if (!is.null(backend)) close(backend)
    backend <<- NULL
  }

  # Returns the port and the secret.
  start_backend <- function(settings) {
    end_backend()
    folder <- tempfile("firesteel")
    dir.create(folder, mode = "0700")
    on.exit(unlink(folder, recursive = TRUE))
    writeBin(enc2utf8(c(rbind(names(settings), settings))), file.path(folder, "settings"), useBytes = TRUE)
    address <- file.path(folder, "address")
    command <- paste(shQuote(firesteel), "r --backend", shQuote(folder), "|| touch", shQuote(address), "2>&-")
    backend <<- pipe(command, "w")
    while (!file.exists(address)) Sys.sleep(0.002)
    answer <- readLines(address)
    if (length(answer) != 2L) stop("Firesteel did not start; its standard error says why", call. = FALSE)
    answer
  }

  start_context <- namespace$sparkR.sparkContext
  # nolint start: object_name_linter.
  swap("sparkR.sparkContext", function(master = "", appName = "SparkR", sparkHome = "",
                                       sparkEnvirMap = new.env(), ...) {
    # nolint end
    if (!exists(".sparkRjsc", namespace$.sparkREnv)) {
      settings <- vapply(as.list(sparkEnvirMap), format, "", scientific = FALSE)
      settings <- settings[names(settings) != "spark.r.sql.derby.temp.dir"]
      address <- start_backend(c(settings, spark.app.name = appName, spark.master = master[nzchar(master)]))
      # A job may run for days with no word to R.
      variables <- c(
        EXISTING_SPARKR_BACKEND_PORT = address[[1L]], SPARKR_BACKEND_AUTH_SECRET = address[[2L]],
        SPARKR_BACKEND_CONNECTION_TIMEOUT = "100000000"
      )
      do.call(Sys.setenv, as.list(variables))
      on.exit(Sys.unsetenv(names(variables)))
    }
    start_context(master, appName, sparkHome, sparkEnvirMap, ...)
  })

  stop_session <- namespace$sparkR.session.stop
  swap("sparkR.session.stop", function() {
    on.exit(end_backend())
    stop_session()
  })

  # It would offer to download Spark.
  swap("sparkR.session", seeing(namespace$sparkR.session, sparkCheckInstall = function(...) NULL))
})

Sys.setenv(SPARKR_SUPPRESS_DEPRECATION_WARNING = "1")
if (!nzchar(system.file(package = "SparkR"))) stop("SparkR is not installed; ", how_to_install, call. = FALSE)
