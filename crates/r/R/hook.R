# The start of what R reads before a user's script. It changes SparkR in memory, and no installed file.

options(socketOptions = "no-delay")

# The versions whose insides the changes have been tried on.
is_known <- function() grepl("^(3[.]5|4[.][01])[.]", getNamespaceVersion("SparkR"))

# Calls `change` with SparkR's namespace, now or when that is loaded.
on_load <- function(change, wanted = is_known) {
  run <- function(...) if (wanted()) change(asNamespace("SparkR"))
  if (isNamespaceLoaded("SparkR")) run() else setHook(packageEvent("SparkR", "onLoad"), run)
}

swap <- function(name, value) {
  attached <- if ("package:SparkR" %in% search()) as.environment("package:SparkR")
  for (place in c(asNamespace("SparkR"), attached)) {
    if (!exists(name, place, inherits = FALSE)) next
    unlockBinding(name, place)
    assign(name, value, envir = place)
    lockBinding(name, place)
  }
}

# The same function, for which some names mean other things.
seeing <- function(func, ...) `environment<-`(func, list2env(list(...), parent = environment(func)))

# SparkR warns unless the backend's version equals its own, and never sends its own.
on_load(wanted = function() TRUE, function(namespace) {
  connect <- namespace$connectBackend
  swap("connectBackend", function(...) {
    connection <- connect(...)
    version <- unname(getNamespaceVersion(namespace))
    namespace$callJStatic("SparkRHandler", "introduce", version, is_known())
    connection
  })
})
