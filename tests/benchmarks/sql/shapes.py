"""Tables of awkward shapes, and queries on them. Run as a program, it prints the statements that write the tables."""

import sys

WIDE = [f"c{index}" for index in range(500)]
STEPS = 40


def tables(scale: int) -> dict[str, str]:
    """Each is a query, which may follow a clause of CREATE TABLE."""
    cells = ", ".join(f"id * {index + 1} % 1009 AS {name}" for index, name in enumerate(WIDE))
    item = "named_struct('sku', 'sku-' || (id * n % 5000), 'units', n, 'price', id % 90 + n)"
    return {
        "wide": f"AS SELECT {cells} FROM range(0, {20_000 * scale}, 1, 2)",
        "texts": f"""AS SELECT id, repeat(sha2(string(id % {5_000 * scale}), 256) || ' ', 80) AS body
            FROM range(0, {10_000 * scale}, 1, {2 * scale})""",
        "carts": f"""AS SELECT id, transform(sequence(1, int(id % 9) + 1), n -> {item}) AS items,
            map('country', 'c' || id % 40, 'device', 'd' || id % 3) AS tags FROM range(0, {200_000 * scale}, 1, 4)""",
        "clicks": f"""AS SELECT id, if(id % 10 < 8, 7, id * 31 % 100003) AS visitor, id * 17 % 1000 AS cost
            FROM range(0, {1_000_000 * scale}, 1, 4)""",
        "crumbs": f"AS SELECT id, 'name-' || id % 97 AS name FROM range(0, {50_000 * scale}, 1, {500 * scale})",
        "days": f"PARTITIONED BY (day) AS SELECT id, int(id div 100) AS day FROM range(0, {50_000 * scale}, 1, 2)",
    }


def chain() -> str:
    """What a loop of withColumn makes."""
    query = "SELECT c0 AS s0 FROM wide"
    for step in range(STEPS):
        query = f"SELECT *, (s{step} * 3 + {step}) % 1000 AS s{step + 1} FROM ({query})"
    return f"SELECT sum(s{STEPS}), sum(s{STEPS // 2}) FROM ({query})"


def queries() -> dict[str, str]:
    ranked = "SELECT cost, row_number() OVER (PARTITION BY visitor ORDER BY id) AS place FROM clicks"
    return {
        "wide-sums": f"SELECT {', '.join(f'sum({name})' for name in WIDE)} FROM wide",
        "wide-distinct": "SELECT count(*) FROM (SELECT DISTINCT * FROM wide)",
        "wide-lookup": "SELECT DISTINCT * FROM wide WHERE c0 = 5",
        "text-search": "SELECT count(*), sum(length(upper(body))) FROM texts WHERE body LIKE '%abc%'",
        "text-replace": "SELECT sum(length(regexp_replace(body, '[0-9]{4,}', '#'))) FROM texts",
        "text-groups": "SELECT count(*), max(n) FROM (SELECT count(*) AS n FROM texts GROUP BY body)",
        "nested-explode": """SELECT item.sku, sum(item.units * item.price) AS total
            FROM (SELECT explode(items) AS item FROM carts) GROUP BY item.sku ORDER BY total DESC, 1 LIMIT 5""",
        "nested-maps": "SELECT tags['country'], sum(size(items)), max(items[0].price) FROM carts GROUP BY 1",
        "skewed-join": "SELECT count(*), sum(a.cost * b.cost) FROM clicks a JOIN clicks b ON a.visitor = b.id",
        "skewed-window": f"SELECT sum(place % 7 * cost) FROM ({ranked})",
        "small-files": "SELECT name, sum(id) FROM crumbs GROUP BY name",
        "many-folders": "SELECT count(DISTINCT day), sum(id) FROM days WHERE CAST(day AS INT) % 2 = 0",
        "many-partitions": "SELECT sum(cost) FROM (SELECT /*+ REPARTITION(2000, id) */ id, cost FROM clicks)",
        "long-chain": chain(),
    }


if __name__ == "__main__":
    for table, query in tables(int(sys.argv[1])).items():
        print(f"CREATE TABLE {table} USING parquet LOCATION '{sys.argv[2]}/{table}.parquet' {query};")
