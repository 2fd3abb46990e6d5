"""A made-up web log for ClickBench's queries. Run as a program, it prints the statement that writes the table."""

import re
import sys
from importlib.metadata import distribution

# The real table has so many columns. Those that no query names are filled with small numbers.
WIDTH = 105


def columns(rows: int) -> dict[str, str]:
    """Rows come in the order of their counter, then of time. A few values of each column are far the most common."""

    def skewed(seed: int, values: int) -> str:
        return f"bigint(pow(pmod(xxhash64(id, {seed}), 1000003) / 1000003D, 4) * {values})"

    def rarely(seed: int, percent: int, value: str, otherwise: str) -> str:
        return f"if(pmod(xxhash64(id, {seed}, 0), 100) < {percent}, {value}, {otherwise})"

    def address(seed: int) -> str:
        page = skewed(seed, rows // 4)
        site = f"if({page} % 997 = 5, 'google', 'site' || {page} % 997 % 13 * ({page} % 5))"
        return f"'http://www.' || {site} || '.example/catalog/' || md5(string({page})) || '?page=' || {page}"

    user, phrase, title = skewed(1, rows // 4), skewed(2, rows // 12), skewed(3, rows // 8)
    seconds = f"1372636800 + id % {rows // 8} * 2678400 div {rows // 8}"
    named = {
        "WatchID": "xxhash64(id)",
        "EventTime": seconds,
        "EventDate": f"date_from_unix_date(int(({seconds}) div 86400))",
        "CounterID": f"int(60 + id div {rows // 8})",
        "UserID": f"xxhash64({user})",
        "ClientIP": f"int(pmod(xxhash64({user}, 1), 2000000000))",
        "RegionID": f"int({user} % 4001 % (1 + {user} % 229))",
        "URL": address(4),
        "URLHash": rarely(5, 10, "2868770270353813622", f"xxhash64({skewed(4, rows // 4)})"),
        "Referer": rarely(6, 80, address(7), "''"),
        "RefererHash": rarely(8, 10, "3594120000172545465", f"xxhash64({skewed(7, rows // 4)})"),
        "Title": f"if({title} % 499 = 7, 'Google', 'Новости') || ' и погода на сегодня, ' || sha1(string({title}))",
        "SearchPhrase": rarely(9, 13, f"'где купить ' || conv(string({phrase} * 7919), 10, 36)", "''"),
        "SearchEngineID": rarely(9, 13, f"smallint(1 + {skewed(10, 90)})", "0S"),
        "AdvEngineID": rarely(11, 1, f"smallint(1 + {skewed(11, 18)})", "0S"),
        "MobilePhone": rarely(12, 6, f"smallint({skewed(12, 40)})", "0S"),
        "MobilePhoneModel": rarely(12, 6, f"'model ' || {skewed(13, 160)}", "''"),
        "ResolutionWidth": f"smallint(1024 + {skewed(14, 60)} * 16)",
        "WindowClientWidth": f"smallint(800 + {skewed(15, 900)})",
        "WindowClientHeight": f"smallint(500 + {skewed(16, 500)})",
        "TraficSourceID": f"smallint({skewed(17, 10)} - 1)",
    }
    flags = ["IsRefresh", "IsLink", "IsDownload", "DontCountHits"]
    named |= {name: rarely(20 + index, 10, "1S", "0S") for index, name in enumerate(flags)}
    return named | {f"Other{index}": f"int(id * {index} % 1009 % {index})" for index in range(len(named), WIDTH)}


def settled(query: str) -> str:
    """Rows that tie at a LIMIT could be any, so the result's columns become further sort keys."""
    selected = query[: query.rindex(" FROM hits")]
    while "(" in selected:
        selected = re.sub(r"'[^']*'|\([^()']*\)", "", selected)
    keys = ", ".join(str(place + 1) for place in range(selected.count(",") + 1))
    return query.replace(" LIMIT", f"{',' if 'ORDER BY' in query else ' ORDER BY'} {keys} LIMIT")


def queries() -> dict[str, str]:
    texts = distribution("pysail").locate_file("pysail/data/clickbench/queries.sql").read_text().splitlines()
    return {f"q{number}": settled(text.rstrip(";")) for number, text in enumerate(texts)}


if __name__ == "__main__":
    count = 1_000_000 * int(sys.argv[1])
    cells = ", ".join(f"{value} AS {name}" for name, value in columns(count).items())
    print(f"CREATE TABLE hits USING parquet LOCATION '{sys.argv[2]}/hits.parquet' AS SELECT {cells}")
    print(f"FROM range(0, {count}, 1, {2 * int(sys.argv[1])})")
