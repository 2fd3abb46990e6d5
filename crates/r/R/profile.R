# R reads this before a user's script. It changes nothing that is installed, and scripts run without it.

options(socketOptions = "no-delay")

setHook(packageEvent("SparkR", "onLoad"), function(...) {
  namespace <- asNamespace("SparkR")
  version <- getNamespaceVersion(namespace)

  # SparkR warns unless the backend's version equals its own, and never sends its own.
  writeLines(version, Sys.getenv("FIRESTEEL_SPARKR_VERSION_FILE"))

  # reduceByKey and its kin file each key under its hash alone, and so merge "Aa" with "BB". This
  # finds a slot that is free or holds the same key. SparkR sends the function along with the closure.
  if (startsWith(version, "4.1.")) {
    stock <- namespace$updateOrCreatePair
    corrected <- function(pair, keys, vals, is_taken, update, create) {
      hash <- sub("/.*", "", pair$hash)
      pair$hash <- hash
      probes <- 0L
      while (is_taken(pair) && !identical(unname(keys[[pair$hash]]), unname(pair[[1L]]))) {
        probes <- probes + 1L
        pair$hash <- paste0(hash, "/", probes)
      }
      stock(pair, keys, vals, is_taken, update, create)
    }
    environment(corrected) <- list2env(list(stock = stock), parent = .BaseNamespaceEnv)
    unlockBinding("updateOrCreatePair", namespace)
    assign("updateOrCreatePair", corrected, envir = namespace) # nolint: object_name_linter.
    lockBinding("updateOrCreatePair", namespace)
  }
})
