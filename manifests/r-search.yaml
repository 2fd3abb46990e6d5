# A parameter search: spark.lapply cross-validates each setting on the executors.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: r-search
spec:
  type: R
  source: |
    library(SparkR, warn.conflicts = FALSE)
    invisible(sparkR.session(appName = "r-search"))

    grid <- expand.grid(span = seq(0.3, 0.9, by = 0.1), degree = 1:2)
    fold <- seq_len(nrow(faithful)) %% 5

    grid$error <- unlist(spark.lapply(seq_len(nrow(grid)), function(row) {
      misses <- lapply(0:4, function(held) {
        model <- loess(eruptions ~ waiting, faithful[fold != held, ],
                       span = grid$span[row], degree = grid$degree[row], surface = "direct")
        faithful$eruptions[fold == held] - stats::predict(model, faithful[fold == held, ])
      })
      sqrt(mean(unlist(misses)^2))
    }))

    best <- grid[which.min(grid$error), ]
    cat(sprintf("best of %d: span %.1f, degree %d, error %.3f\n", nrow(grid), best$span, best$degree, best$error))
  driver:
    coreRequest: 100m
    memory: 512m
  executor:
    instances: 2
    coreRequest: 100m
    memory: 512m
