# SparkR's DataFrames. This must print the same on Firesteel and on Apache Spark.
suppressMessages(library(SparkR))
invisible(sparkR.session(sparkConfig = list(spark.sql.shuffle.partitions = "4")))

check <- function(value) {
  cat("##", substr(paste(deparse(substitute(value)), collapse = ""), 1L, 100L), "\n")
  tryCatch({
    if (inherits(value, "SparkDataFrame")) {
      print(value)
      showDF(value, 30L, truncate = FALSE)
    } else if (!is.null(value)) {
      dput(value)
    }
  }, error = function(error) {
    text <- conditionMessage(error)
    cat("error", regmatches(text, regexpr("[a-z]+ (error|argument) - ", text)))
    cat(regmatches(text, regexpr("\\[[A-Z_]+", text)), "\n")
  })
}
sorted <- function(frame) do.call(arrange, c(frame, as.list(columns(frame))))

people <- createDataFrame(data.frame(
  id = 1:8,
  name = c("Ann", "Bo", NA, "Dévi", "Ed", "Bo", "a very long name that will be cut", "\u674e"),
  team = factor(c("x", "y", "x", NA, "y", "x", "z", "x")),
  pay = c(10.5, 20, NA, 40.25, NaN, 20, 1e10, -3),
  born = as.Date("1990-01-31") + c(0, 400, NA, 31, 2, 3, 4, 5),
  active = c(TRUE, FALSE, NA, TRUE, TRUE, FALSE, TRUE, TRUE)
))
teams <- createDataFrame(data.frame(team = c("x", "y", "w"), floor = c(3L, 1L, 2L)))
numbers <- createDataFrame(data.frame(n = 1:40, m = (1:40 * 7) %% 5), numPartitions = 3L)

# Printing.
check(showDF(people))
check(showDF(people, 2L, truncate = 3L))
check(showDF(people, 2L, vertical = TRUE))
check(showDF(limit(people, 0L), vertical = TRUE))
check(printSchema(people))
check(printSchema(count(groupBy(people, "team"))))
check(printSchema(read.df(tempdir(), "json", "a ARRAY<STRUCT<b: SMALLINT>>, m MAP<STRING, DECIMAL(5, 2)>")))
check(cat(capture.output(schema(people), str(people), people$pay), sep = "\n"))
check(list(dim(people), coltypes(people), dtypes(teams), isLocal(people), getNumPartitions(numbers)))
check(head(people, 3L))

# Columns.
check(select(people, people$id + 1, people$pay / 2L, -people$id, people$id %% 3L))
check(select(people, people$id^2, !people$active))
check(select(people, people$id != 2, people$name == "Bo", between(people$id, c(2L, 4L)), people$id %in% 2:3))
check(select(people, cast(people$id, "string"), substr(people$name, 2L, 3L), like(people$name, "B%")))
check(select(people, startsWith(people$name, "B"), contains(people$name, "o"), isNull(people$pay)))
check(select(people, ifelse(people$active, "on", "off"), people$born > as.Date("1990-02-02"), lit(NA)))
check(selectExpr(people, "id * 2 AS twice", "upper(name)"))
check(mutate(teams, up = teams$floor + 1L, team = upper(teams$team)))
check(rename(withColumn(teams, "FLOOR", teams$floor * 2L), squad = teams$team))
check(drop(people, people$pay, "born", "nothing"))
check(filter(select(people, "name"), people$pay > 15))
check(arrange(select(people, "name"), desc(people$id)))
check(filter(withColumn(teams, "floor", lit(0L)), teams$floor > 1L))
check(toJSON(people))
check(unpivot(numbers[numbers$n < 3L, ], "n", NULL, "what", "value"))
check(select(people, "nobody"))
check(sql("SELEC 1"))
check(tableToDF("nowhere"))

# Order, with ties.
check(arrange(people, "team"))
check(arrange(people, desc_nulls_first(people$pay), asc_nulls_last(people$name)))
check(collect(arrange(coalesce(numbers, 1L), "m"))$n)

# Groups.
by_team <- groupBy(people, "team")
check(sorted(agg(by_team, total = sum(people$pay), n = n(people$name), countDistinct(people$name))))
check(sorted(agg(by_team, pay = "mean")))
check(sorted(max(by_team)))
check(sum(by_team, "name"))
check(sorted(sum(pivot(groupBy(people, "active"), "team"), "id")))
check(sorted(agg(pivot(by_team, "active", TRUE), a = max(people$id), count(people$pay))))
check(sorted(agg(cube(people, "team", "active"), sum(people$id), avg(people$id), count(people$name))))
check(sorted(agg(rollup(people, "team"), min(people$name), grouping_id(people$team))))
times <- sql("SELECT timestamp_seconds(id * 200) AS at FROM range(6)")
check(sorted(count(groupBy(times, window(times$at, "10 minutes", "5 minutes", "1 minute")))))

# Windows.
spec <- orderBy(windowPartitionBy("team"), "id")
check(arrange(select(people, people$id, over(rank(), spec), over(lag(people$pay, 1L, 0), spec)), "id"))
check(sorted(select(people, people$id, over(sum(people$id), rowsBetween(spec, -1L, 0L)))))
check(sorted(select(people, people$id, over(count(people$id), rangeBetween(spec, -2L, 2L)))))

# Joins and sets.
for (kind in c("inner", "left", "right", "full", "semi", "anti")) {
  check(sorted(drop(join(teams, people[, c("id", "team")], teams$team == people$team, kind), teams$team)))
}
totals <- agg(by_team, total = sum(people$id))
check(sorted(select(join(people, totals, people$team == totals$team), "id", "total")))
check(count(join(teams, teams, teams$team == teams$team)))
below <- join(alias(teams, "a"), alias(teams, "b"), expr("a.floor < b.floor"))
check(sorted(select(below, "a.team", "b.floor")))
check(arrange(merge(people[, c("id", "team")], teams, all.x = TRUE), "id"))
check(unionByName(teams, select(limit(people, 1L), "id", "team"), allowMissingColumns = TRUE))
check(sorted(exceptAll(people[, "team"], teams[, "team"])))
check(sorted(intersect(people[, "team"], teams[, "team"])))
check(sorted(dropDuplicates(people, "team")))

# Missing values and statistics.
check(dropna(people, minNonNulls = 2L, cols = c("name", "pay")))
check(fillna(fillna(people, 0.5), list(name = "?")))
check(describe(people, "id", "name"))
check(summary(numbers[, "n"]))
check(round(c(corr(people, "id", "pay"), cov(numbers, "n", "m")), 9L))
check(approxQuantile(numbers, c("n", "m"), c(0, 0.3, 1), 0))
check(with(crosstab(people, "team", "active"), sort(paste(team_active, false, null, true))))

# Partitions and seeds.
check(collect(sample(numbers, FALSE, 0.3, 7L))$n)
check(collect(filter(sample(numbers, FALSE, 0.5, 7L), numbers$m == 1))$n)
check(lapply(randomSplit(numbers, c(1, 3), 11L), function(part) collect(part)$n))
check(collect(sampleBy(people, "team", list(x = 0.5, y = 1), 3L))$id)
check(collect(select(numbers, rand(5L), monotonically_increasing_id()))[c(1L, 40L), ])
sizes <- function(frame) dapplyCollect(frame, function(part) data.frame(rows = nrow(part)))$rows
check(sizes(repartition(numbers, 4L, numbers$m)))
check(sizes(repartition(people, 4L)))

# R functions.
check(dapply(teams, function(part) cbind(part, part$floor * 0.5), "team STRING, floor INT, half DOUBLE"))
check(dapplyCollect(people, function(part) data.frame(class = sapply(part, class))))
members <- function(key, rows) data.frame(key, toString(rows$id))
check(gapply(people, "team", members, "team STRING, ids STRING"))
check(gapplyCollect(numbers, "m", function(key, rows) data.frame(m = key[[1L]], last = tail(rows$n, 1L))))
check(spark.lapply(list(a = 1, b = "two", c = list(3)), function(each) rep(each, 2L)))

# Files and the catalog.
folder <- tempfile()
write.df(people, folder, "parquet", partitionBy = "active")
check(arrange(read.parquet(folder), "id"))
check(write.parquet(people, folder))
check(read.json(tempfile()))
writeLines(c("a,b,c", "1,NA,x", "2,3"), file <- tempfile())
check(read.df(file, "csv", header = TRUE, inferSchema = TRUE, stringsAsFactors = FALSE))
saveAsTable(teams, "stored")
insertInto(teams, "stored")
createOrReplaceTempView(cache(people), "people")
check(sql("SELECT count(*), max(born) FROM people JOIN stored USING (team)"))
check(collect(listTables()))
check(collect(listColumns("stored")))
check(list(tableNames(), tableExists("default.stored"), dropTempView("people"), dropTempView("people")))
check(c(storageLevel(persist(teams, "DISK_ONLY")), storageLevel(unpersist(teams))))
check(localCheckpoint(teams))
invisible(sql("DROP TABLE stored"))
