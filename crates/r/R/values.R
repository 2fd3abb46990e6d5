# Reduces a value to what src/values/read.rs reads: vectors and lists, with no attribute but one class.
plain <- function(value) {
  if (is.atomic(value) && is.null(attributes(value))) {
    return(if (is.character(value)) enc2utf8(value) else value)
  }
  known <- c("Date", "POSIXct", "integer64")
  if (is.null(value)) {
    NULL
  } else if (is.environment(value)) {
    keys <- ls(value)
    structure(list(enc2utf8(keys), plain(mget(keys, value))), class = "map")
  } else if (inherits(value, "POSIXlt")) {
    plain(as.POSIXct(value))
  } else if (is.list(value)) {
    lapply(unname(unclass(value)), plain)
  } else if (is.factor(value)) {
    enc2utf8(as.character(value))
  } else if (is.atomic(value)) {
    structure(plain(as.vector(unclass(value))), class = known[inherits(value, known, which = TRUE) > 0L])
  } else {
    structure(list(), class = typeof(value))
  }
}

# Serialises a list of rows, or with the class "frames" a list of lists of columns.
pack <- function(items, class = NULL) {
  serialize(structure(lapply(unname(items), plain), class = class), NULL, xdr = FALSE, version = 2L)
}
