# Faults of SparkR that give wrong answers, or stop a script that is right.

on_load(function(namespace) {
  # reduceByKey and its kin file each key under its hash alone, and so merge "Aa" with "BB". This
  # finds a slot that is free or holds the same key. SparkR sends the function along with the closure.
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
  swap("updateOrCreatePair", corrected)

  # SparkR takes every function for a closure with an environment. A primitive has none, and R 4.5 refuses
  # to give it one, which breaks countByKey and any reduceByKey by `+`. This sends a primitive as it is, and
  # takes it off the list of functions seen, whose environments SparkR compares.
  stock_clean <- namespace$cleanClosure
  swap("cleanClosure", function(func, seen = new.env()) {
    if (!is.primitive(func)) return(stock_clean(func, seen))
    for (name in names(seen)) {
      closures <- Filter(Negate(is.primitive), seen[[name]])
      if (length(closures) > 0L) seen[[name]] <- closures else rm(list = name, envir = seen)
    }
    func
  })

  # SparkR tells its sessions apart by the time at which each started, and that number gets into closures.
  # With a count in its place, a later attempt sends the same closures, and so finds the checkpoints of this
  # one.
  sessions <- 0L
  next_session <- function() sessions <<- sessions + 1L
  swap("sparkR.sparkContext", seeing(namespace$sparkR.sparkContext, Sys.time = next_session))

  # Workers are sent one broadcast for each variable name, so the earlier of two with one name reads as
  # NULL. This files each under its id. Every task is sent all that are filed, so each is taken out again
  # once the script has no handle to it.
  stock_broadcast <- namespace$Broadcast
  dropped <- character()
  drop <- function(owner) dropped <<- c(dropped, owner$id)
  swap("Broadcast", function(id, value, reference, name) {
    rm(list = intersect(dropped, ls(namespace$.broadcastNames)), envir = namespace$.broadcastNames)
    owner <- list2env(list(id = id), parent = emptyenv())
    reg.finalizer(owner, drop)
    structure(stock_broadcast(id, value, reference, id), owner = owner)
  })
})
