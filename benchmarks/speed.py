"""Times whole `tarmac` processes side by side with a baseline, and prints the ratios.

    python -m benchmarks.speed --baseline baseline.py --small CASE --large CASE... --hard CASE... --dense CASE

The baseline is any program that is called as `python baseline.py CASE OUT`, and a scorer as `python score.py CASE OUT`.
Of the large cases, the first is the yardstick of the hard ones, the second is multiplied, and the last is the largest.
"""

import argparse
import csv
import json
import statistics
import tempfile
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from benchmarks.cases import multiplied, reshuffled
from benchmarks.desk import desk_rows
from benchmarks.stopwatch import Stopwatch, Timing
from scenarios.airline.files.reader import read_case

CHANGES, SAMPLE = 500, 9
FIRST_HOUR = 9


def report(work: str, ours: Timing, against: str, theirs: float, target: str) -> float:
    cells = [work, f"{ours.seconds:.2f} s", f"{ours.megabytes:.0f} MB", f"{against}: {theirs:.2f} s"]
    print("|", " | ".join([*cells, f"{ours.seconds / theirs:.3f}", target]), "|", flush=True)
    return ours.seconds / theirs


def large(watch: Stopwatch) -> None:
    options, ratios = watch.options, []
    for case in options.large:
        timed = watch.written(reshuffled(read_case(case).case, options.reshuffle)) if options.reshuffle else case
        baseline = watch.baseline(timed, options.baseline_repeats).seconds
        ratios.append(report(f"`run` {case.name}", watch.durable_run(timed)[0], "baseline", baseline, "0.25"))
    print(f"| geometric mean | | | | {statistics.geometric_mean(ratios):.3f} | 0.1 |", flush=True)


def hard(watch: Stopwatch) -> None:
    options, dense = watch.options, read_case(watch.options.dense).case
    baseline = watch.baseline(options.large[0], options.baseline_repeats).seconds
    longer = watch.written(replace(dense, terms=replace(dense.terms, max_legs=4)))
    for name, case in [
        *((c.name, c) for c in (*options.hard, options.dense)),
        (f"{options.dense.name}, 4 legs", longer),
    ]:
        timing, folder = watch.durable_run(case)
        gaps = json.loads((folder / "out" / "summary.json").read_text())["gaps"]
        doubts = (f"{measure} within {gap}" for measure, gap in gaps.items() if gap and measure != "inconvenience")
        work = f"`run` {name} ({next(doubts, 'head counts proven')})"
        report(work, timing, f"baseline on {options.large[0].name}", baseline, "1")
    limited = watch.median(lambda: watch.run(options.hard[-1], "--time-limit", "5")[0])
    report(f"`run --time-limit 5` {options.hard[-1].name}", limited, "the limit", 5, "1")


def small(watch: Stopwatch) -> None:
    case = watch.options.small
    baseline = watch.baseline(case, 9).seconds
    inline = watch.median(lambda: watch.run(case, engine="inline")[0], 9)
    report(f"`run --engine inline` {case.name}", inline, "baseline", baseline, "2")
    report(f"`run` {case.name}", watch.durable_run(case)[0], "baseline", baseline, "")
    bench = watch.median(lambda: watch.once(watch.fresh(), "tarmac", "bench", "--out", watch.fresh()))
    report("`bench`, 60 runs", bench, "baseline", baseline, "45")


def largest(watch: Stopwatch) -> None:
    case = watch.options.large[-1]
    run, folder = watch.durable_run(case)
    log, booking = folder / "out" / "log.jsonl", plan(folder)[-1]["booking"]
    opening, still_open = watch.run(case, "--keep-open", "--run-id", "open")
    commands = {
        "`verify --history`": (folder, "verify", log, "--history"),
        "`replay`": (folder, "replay", log, "--case", case, "--out", watch.fresh()),
        "`explain`": (folder, "explain", log, booking, "--case", case),
        "`check`": (folder, "check", case),
        "`options`": (still_open, "options", "open", booking),
    }
    for name, (home, *command) in commands.items():
        timing = watch.median(lambda home=home, command=command: watch.once(home, "tarmac", *command))
        report(f"{name} {case.name}", timing, "its run", run.seconds, "0.25")
    seated = [row for row in plan(still_open) if row["departure"]]
    first_day = min(row["departure"][:10] for row in seated)
    to_come = (row for row in seated if row["departure"][:10] > first_day)
    busiest = iter(Counter(flight for row in to_come for flight in row["flights"].split()).most_common())
    for option, times in (("", ()), (" --now", (f"{FIRST_HOUR}:{minute:02}" for minute in range(5, 60, 5)))):
        if times:  # Into the day, when flights leave between one change and the next.
            watch.once(still_open, "tarmac", "flight", "open", next(busiest)[0], "--now", f"{FIRST_HOUR}:00")

        def cancel(times: Iterable[str] = times) -> Timing:
            now = [f"--now={each}" for each in islice(times, 1)]
            return watch.once(still_open, "tarmac", "flight", "open", next(busiest)[0], "--cancel", *now)

        report(f"`flight --cancel{option}` {case.name}", watch.median(cancel), "its open run", opening.seconds, "0.2")


def shift(watch: Stopwatch) -> None:
    for engine in ("inline", "temporal"):
        _shift(watch, engine)


def _shift(watch: Stopwatch, engine: str) -> None:
    """A flight is delayed by turns more and less. The changes between those that are timed go through one process."""
    case = watch.options.small
    _, folder = watch.run(case, "--keep-open", "--run-id", "open", engine=engine)
    flight = Counter(flight for row in plan(folder) for flight in row["flights"].split()).most_common(1)[0][0]
    delays = (5 + change % 2 * 20 for change in range(CHANGES + SAMPLE))

    def timed() -> Timing:
        return watch.median(
            lambda: watch.once(folder, "tarmac", "flight", "open", flight, "--delay", next(delays)), SAMPLE
        )

    early, untimed = timed(), [next(delays) for _ in range(CHANGES - 4 - SAMPLE - 1)]
    code = f"import tarmac\ns = tarmac.RunService()\nfor d in {untimed}: s.flight('open', {flight!r}, delay=d)"
    watch.once(folder, "python", "-c", code)
    report(f"the {CHANGES}th `flight --delay`, {engine}, {case.name}", timed(), "the 5th", early.seconds, "1.5")


def desk(watch: Stopwatch) -> None:
    desk_rows(watch, report)


def scale(watch: Stopwatch) -> None:
    for case in (watch.options.large[1], watch.options.dense):
        one, _ = watch.durable_run(case)
        ten, _ = watch.run(watch.written(multiplied(read_case(case).case, 10)))
        target = f"12; memory {ten.megabytes / one.megabytes:.1f} of 12"
        report(f"`run` ten times {case.name}", ten, "once", one.seconds, target)


def plan(folder: Path) -> list[dict[str, str]]:
    with (folder / "out" / "plan.csv").open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def main() -> None:
    rows = {row.__name__: row for row in (large, hard, small, largest, shift, desk, scale)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("--baseline", "--small", "--dense"):
        parser.add_argument(name, type=Path, required=True)
    for name in ("--large", "--hard"):
        parser.add_argument(name, type=Path, nargs="+", required=True)
    parser.add_argument("--scorer", type=Path, help="must exit 0 on every plan")
    parser.add_argument("--only", choices=rows, nargs="+", default=list(rows))
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--baseline-repeats", type=int, default=1, help="on the large cases")
    parser.add_argument("--reshuffle", type=int, metavar="SEED", help="time the large cases on other loads")
    options = parser.parse_args()
    print("| Work | Time | Peak memory | Against | Ratio | Target |\n|---|---:|---:|---|---:|---|")
    with tempfile.TemporaryDirectory() as scratch:
        watch = Stopwatch(options, Path(scratch))
        for name in options.only:
            rows[name](watch)


if __name__ == "__main__":
    main()
