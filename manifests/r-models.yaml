# A model for each group over Parquet: gapply gives the function one group's rows as a data.frame.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: r-models
spec:
  type: R
  source: |
    library(SparkR, warn.conflicts = FALSE)
    invisible(sparkR.session(appName = "r-models"))

    # A real job has its Parquet in S3 or on a volume. This one writes some to the volume below.
    folder <- file.path(sparkR.conf("spark.checkpoint.dir")[[1]], "chicks")
    chicks <- with(ChickWeight, data.frame(diet = as.integer(Diet), day = Time, weight))
    write.df(createDataFrame(chicks), folder, "parquet", mode = "overwrite", partitionBy = "diet")

    fit <- function(key, rows) {
      model <- lm(weight ~ day, data = rows)
      data.frame(key, nrow(rows), round(coef(model)[["day"]], 2))
    }
    showDF(gapply(read.parquet(folder), "diet", fit, "diet INT, weighings INT, grams_per_day DOUBLE"))
  checkpoint:
    volumeClaimTemplate:
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 1Gi
  driver:
    coreRequest: 100m
    memory: 512m
  executor:
    instances: 2
    coreRequest: 100m
    memory: 512m
