"""Scores `tarmac remarks` on a set of model-labelled remarks, by keywords and by a model.

    python benchmarks/remarks/score.py held-out.csv
    python benchmarks/remarks/score.py held-out.csv --brain qwen --dialect template --desk-model NAME

Options after the file go to `tarmac remarks`. The file's columns are `need` (a class, or none), `kind` and `remark`.
"""

import csv
import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

SETTINGS = 'now = 2026-01-15T14:00:00-06:00\nremarks = ["remark"]\n'
FLIGHTS = (
    "flight,origin,destination,departure,arrival,status\n"
    "TM1,DFW,DEN,2026-01-15T16:00-06:00,2026-01-15T17:10-07:00,cancelled\n"
)


def rows_of(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def proposed(remarks: Sequence[str], options: Sequence[str]) -> list[set[str]]:
    """The classes that the command proposes for each remark, which is the only one on its booking."""
    with tempfile.TemporaryDirectory() as name:
        case, out = Path(name), Path(name, "out", "proposals.csv")
        (case / "case.toml").write_text(SETTINGS)
        (case / "flights.csv").write_text(FLIGHTS)
        bookings = {f"QZ{number:04}": remark for number, remark in enumerate(remarks)}
        with (case / "bookings.csv").open("w", newline="", encoding="utf-8") as file:
            rows = ((booking, "TM1", remark) for booking, remark in bookings.items())
            csv.writer(file).writerows([("booking", "flights", "remark"), *rows])
        command = [sys.executable, "-m", "tarmac", "remarks", name, "--out", str(out), "--json", *options]
        done = subprocess.run(command, check=False, stdout=subprocess.PIPE)
        if done.returncode:
            sys.exit(done.returncode)
        told = json.loads(done.stdout)
        if "bill" in told:
            print(f"The model read {told['read_by_model']} of {told['read']}: {told['bill']['total']}")
        needs = defaultdict(set)
        for row in rows_of(out):
            needs[row["booking"]].add(row["need"])
        return [needs[booking] for booking in bookings]


def scores(labelled: Sequence[tuple[str, set[str]]]) -> list[str]:
    """From each remark's label and the classes proposed for it."""
    needs = [(label, found) for label, found in labelled if label != "none"]
    alarms = [bool(found) for label, found in labelled if label == "none"]
    return [
        f"{sum(bool(found) for _, found in needs)} of {len(needs)}",
        str(sum(label in found for label, found in needs)),
        f"{sum(alarms)} of {len(alarms)}",
    ]


def main(name: str, *options: str) -> None:
    rows = rows_of(Path(name) if Path(name).exists() else Path(__file__).with_name(name))
    found = proposed([row["remark"] for row in rows], options)
    print("| Kind | Needs found | In the right class | False alarms |\n|---|---|---|---|")
    for kind in (*dict.fromkeys(row["kind"] for row in rows), "all"):
        some = [(row["need"], each) for row, each in zip(rows, found, strict=True) if kind in (row["kind"], "all")]
        print(f"| {' | '.join([kind, *scores(some)])} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
