"""Checks a peer's rows against ours, and prints both times for each workload and in all."""

import json
import math
import re
import sys
from pathlib import Path


def is_same(ours: str, theirs: str, tolerance: float) -> bool:
    try:
        return math.isclose(float(ours), float(theirs), rel_tol=tolerance, abs_tol=tolerance)
    except ValueError:
        return re.sub(r"(?<=\d)T([\d:]{8})[.]000Z$", r" \1", ours).lower() == theirs.lower()


def key(row: list[str]) -> list[str]:
    """Rows that tie may come in any order, and numbers may be spelled in several ways."""

    def spelled(value: str) -> str:
        try:
            return f"{float(value):.9e}"
        except ValueError:
            return value

    return [spelled(value) for value in row]


def main(peer: str, *run: str) -> None:
    ours, theirs = (json.loads(Path(f"{engine}-{'-'.join(run)}.json").read_text()) for engine in ("firesteel", peer))
    # Only Spark rounds decimals as we do.
    tolerance = 1e-9 if peer == "spark" else 1e-4
    for name, (seconds, rows) in ours.items():
        peer_seconds, peer_rows = theirs[name]
        for own, other in zip(sorted(rows, key=key), sorted(peer_rows, key=key), strict=True):
            if not all(is_same(a, b, tolerance) for a, b in zip(own, other, strict=True)):
                sys.exit(f"{name} gives {own}, and {peer} gives {other}")
        print(name, f"{seconds:.4f} {peer_seconds:.4f}")
    print("total", *(f"{sum(seconds for seconds, _ in times.values()):.3f}" for times in (ours, theirs)))


if __name__ == "__main__":
    main(*sys.argv[1:])
