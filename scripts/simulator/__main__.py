"""Drives whole shifts through the run service, with crashes and I/O errors. One in four uses Postgres."""

import argparse
import gc
import os
import sys
import time
from collections import Counter
from itertools import count

from scripts.simulator.simulation import Failed, simulate
from tests.services import local_postgres, new_database


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=10_000, help="Shifts go on until there have been this many.")
    parser.add_argument("--seed", type=int, default=0, help="Of the first shift. With --faults 1, the only one.")
    arguments, began = parser.parse_args(), time.monotonic()
    for name in [name for name in os.environ if name.startswith("TARMAC_")]:
        del os.environ[name]
    gc.set_threshold(200_000, 20, 100)  # The default collector would take much of the time.
    tallies: dict[str, Counter[str]] = {name: Counter() for name in ("database", "command", "write", "kind")}
    totals: Counter[str] = Counter()
    with local_postgres() as cluster:
        for seed in count(arguments.seed):
            url = new_database(cluster) if seed % 4 == 3 else None
            try:
                done = simulate(seed, url)
            except Failed as failure:
                sys.exit(f"{failure}\nTo see it again: python -m scripts.simulator --seed {seed} --faults 1")
            for where, number in done.faults.items():
                for tally, name in zip(tallies.values(), ("Postgres" if url else "SQLite", *where), strict=True):
                    tally[name] += number
            totals.update(faults=done.faults.total(), trials=done.trials, refusals=done.refusals, shifts=1)
            print(f"seed {seed}: {done.faults.total():,} faults survived", file=sys.stderr)
            if totals["faults"] >= arguments.faults:
                break
    figures = ", ".join(f"{number:,} {name}" for name, number in totals.items())
    print(f"{figures}, in {time.monotonic() - began:.0f} s ({time.process_time():.0f} s of CPU).")
    for title, tally in tallies.items():
        print(f"  by {title}: " + ", ".join(f"{name} {number:,}" for name, number in tally.most_common()))


if __name__ == "__main__":
    main()
