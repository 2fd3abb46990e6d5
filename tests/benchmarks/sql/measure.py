"""Runs one suite on one engine, and saves each workload's least time and its rows."""

import csv
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import hits
import shapes

Rows = list[list[str]]
# A workload's name and its statements.
Workload = tuple[str, list[str]]
Run = tuple[str, float, Rows]

CORES = len(os.sched_getaffinity(0))
MASTERS = {"threads": f"local[{CORES}]", "processes": f"local-cluster[{CORES},1,1024]"}
MADE_UP = {"shapes": shapes.queries, "hits": hits.queries}
# The table that the file workloads use at each scale. As JSON, lineitem at scale 10 would not stay in the page cache.
FILE_TABLES = {"1": "lineitem", "10": "orders"}
COLUMNS = {
    "lineitem": """l_orderkey BIGINT, l_partkey BIGINT, l_suppkey BIGINT, l_linenumber INT, l_quantity DECIMAL(15, 2),
    l_extendedprice DECIMAL(15, 2), l_discount DECIMAL(15, 2), l_tax DECIMAL(15, 2), l_returnflag STRING,
    l_linestatus STRING, l_shipdate DATE, l_commitdate DATE, l_receiptdate DATE, l_shipinstruct STRING,
    l_shipmode STRING, l_comment STRING""",
    "orders": """o_orderkey BIGINT, o_custkey BIGINT, o_orderstatus STRING, o_totalprice DECIMAL(15, 2),
    o_orderdate DATE, o_orderpriority STRING, o_clerk STRING, o_shippriority INT, o_comment STRING""",
}


def file_workloads(table: str) -> list[Workload]:
    names = [word for word in COLUMNS[table].split() if "_" in word]
    totals = f"sum({names[1]}), count(*)"
    every_column = ", ".join(f"max({name})" for name in names)
    view = f"CREATE OR REPLACE TEMPORARY VIEW t ({COLUMNS[table]})"
    reads = [
        (f"read-{name}", [f"{view} USING {name} OPTIONS (path '{name}')", f"SELECT {every_column}, {totals} FROM t"])
        for name in ("csv", "json")
    ]
    write = f"INSERT OVERWRITE DIRECTORY 'written' USING parquet TABLE {table}"
    return [*reads, ("write-parquet", [write, f"SELECT {totals} FROM parquet.`written`"])]


def queries(suite: str) -> list[Workload]:
    if suite in MADE_UP:
        return [(name, [text]) for name, text in MADE_UP[suite]().items()]
    files = sorted(Path(os.environ["TEST_TPC"], suite, "queries").glob("q*.sql"), key=lambda file: int(file.stem[1:]))
    texts = [file.read_text().replace("create view", "create temporary view") for file in files]
    bare = [" ".join(line.split("--")[0] for line in text.splitlines()) for text in texts]
    return [(file.stem, [part for part in text.split(";") if part.strip()]) for file, text in zip(files, bare)]


def views(tables: list[Path]) -> list[str]:
    return [f"CREATE TEMPORARY VIEW {table.stem} USING parquet OPTIONS (path '{table}')" for table in tables]


def firesteel(tables: list[Path], runs: list[Workload], mode: str) -> Iterable[Run]:
    """One process runs them all. A marker ends each statement's rows, and the log has its time."""
    statements = views(tables) + [text.replace("\n", " ") for _, texts in runs for text in texts]
    Path("all.sql").write_text("".join(f"{text};\nSELECT 'end' AS marker;\n" for text in statements))
    options = ["--master", MASTERS[mode], "--driver-memory", "4g", "--format", "csv", "-f", "all.sql"]
    logging = {"FIRESTEEL_LOG": "warn,statement=info", "FIRESTEEL_LOG_FORMAT": "json"}
    done = subprocess.run(
        [os.environ["FIRESTEEL"], "sql", *options], env=os.environ | logging, capture_output=True, text=True, check=False
    )
    if done.returncode != 0 or "is lost" in done.stderr:
        sys.exit(done.stderr)
    entries = [json.loads(line) for line in done.stderr.splitlines()]
    seconds = [float(entry["message"].split()[1]) for entry in entries if entry.get("line", 0) % 2 == 1]
    results = iter(list(zip(seconds, done.stdout.split("marker\nend\n")))[len(tables) :])
    for name, texts in runs:
        own = [next(results) for _ in texts]
        yield name, sum(took for took, _ in own), [row for _, out in own for row in csv.reader(out.splitlines()[1:])]


def timed(run: Callable[[str], Sequence[Sequence[object]]], runs: list[Workload]) -> Iterable[Run]:
    for name, texts in runs:
        start = time.perf_counter()
        # Peers differ in what a statement about a view returns.
        rows = [row for text in texts for row in run(text) if " view " not in text]
        yield name, time.perf_counter() - start, [["" if value is None else str(value) for value in row] for row in rows]


def spark(tables: list[Path], runs: list[Workload], mode: str) -> Iterable[Run]:
    from pyspark.sql import SparkSession

    settings = {
        "spark.driver.memory": "8g" if mode == "threads" else "4g",
        "spark.driver.extraJavaOptions": "-XX:+UseParallelGC",
        "spark.executor.extraJavaOptions": "-XX:+UseParallelGC",
        "spark.sql.shuffle.partitions": 4 * CORES,
        "spark.sql.autoBroadcastJoinThreshold": "32m" if mode == "threads" else "10m",
        "spark.scheduler.minRegisteredResourcesRatio": 1,
        "spark.ui.enabled": False,
    }
    session = SparkSession.builder.master(MASTERS[mode]).config(map=settings).getOrCreate()
    for view in views(tables):
        session.sql(view)
    yield from timed(lambda text: session.sql(text).collect(), runs)
    session.stop()


def sail(tables: list[Path], runs: list[Workload], _: str) -> Iterable[Run]:
    from pysail.spark import SparkConnectServer
    from pyspark.sql import SparkSession

    server = SparkConnectServer("127.0.0.1", 0)
    server.start()
    session = SparkSession.builder.remote(f"sc://127.0.0.1:{server.listening_address[1]}").getOrCreate()
    for table in tables:
        session.read.parquet(str(table)).createOrReplaceTempView(table.stem)
    yield from timed(lambda text: session.sql(text).collect(), runs)
    session.stop()
    server.stop()


def duckdb(tables: list[Path], runs: list[Workload], _: str) -> Iterable[Run]:
    from duckdb import connect

    connection = connect(config={"parquet_metadata_cache": True, "autoinstall_known_extensions": False})
    for table in tables:
        connection.execute(f"CREATE VIEW {table.stem} AS FROM '{table}'")
    return timed(lambda text: connection.execute(text).fetchall(), runs)


def main(engine: str, suite: str, scale: str, mode: str) -> None:
    tables = sorted(Path(os.environ["TEST_TPC"], suite.replace("files", "tpch"), scale).glob("*.parquet"))
    # At a large scale, the first queries are enough to warm a JVM.
    passes = 3 if suite == "tpch" and scale == "1" else 2 if scale == "1" or suite == "shapes" else 1
    workloads = file_workloads(FILE_TABLES[scale]) if suite == "files" else queries(suite)
    runs = workloads * passes + (workloads[:3] if passes == 1 else [])
    best: dict[str, tuple[float, Rows]] = {}
    engines = {"firesteel": firesteel, "spark": spark, "sail": sail, "duckdb": duckdb}
    for name, seconds, rows in engines[engine](tables, runs, mode):
        best[name] = min(best.get(name, (seconds, rows)), (seconds, rows))
    Path(f"{engine}-{suite}-{scale}-{mode}.json").write_text(json.dumps(best))


if __name__ == "__main__":
    main(*sys.argv[1:])
