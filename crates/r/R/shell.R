# The profile of `firesteel r`: a session, with SparkR attached after the packages whose names it masks.

unlink(Sys.getenv("R_PROFILE_USER"))
Sys.unsetenv("R_PROFILE_USER")
options(defaultPackages = c(getOption("defaultPackages"), "SparkR"), conflicts.policy = list(warn = FALSE))
setHook(packageEvent("SparkR", "attach"), function(...) {
  assign("spark", SparkR::sparkR.session(), globalenv())
  assign("sc", SparkR:::getSparkContext(), globalenv())
  message("A Spark session on Firesteel is ready as `spark`. Its web UI is at ", SparkR::sparkR.uiWebUrl())
})
