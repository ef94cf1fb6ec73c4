"""Times whole `tarmac` processes side by side with a baseline, each on a fresh home, and prints the ratios.

    python -m benchmarks.speed --baseline baseline.py --small SMALL --medium MEDIUM --large LARGE [--also CASE]

The baseline is any program that is called as `python baseline.py CASE OUT`, and a scorer as `python score.py CASE OUT`.
"""

import argparse
import csv
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks.cases import multiplied, reshuffled, with_one_more_cancellation
from benchmarks.writer import write_case
from scenarios.airline.domain.case import Case
from scenarios.airline.files.reader import read_case

PROGRAMS = Path(sys.executable).parent
ROWS = ("runs", "small", "bench", "readers", "update", "scale")


class Timing(NamedTuple):
    seconds: float
    megabytes: float  # The peak of the largest process.


class Stopwatch:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options = options
        self._folders = (scratch / str(number) for number in itertools.count())
        self._runs: dict[Path, tuple[Timing, Path]] = {}

    def fresh(self) -> Path:
        return next(self._folders)

    def environment(self, folder: Path) -> dict[str, str]:
        kept = {name: value for name, value in os.environ.items() if not name.startswith(("TARMAC_", "TEMPORAL_"))}
        return kept | {"TARMAC_HOME": str(folder / "home"), "PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"}

    def once(self, folder: Path, *command: object) -> Timing:
        with tempfile.TemporaryFile() as output:
            began = time.perf_counter()
            process = subprocess.Popen(
                list(map(str, command)), env=self.environment(folder), stdout=output, stderr=output
            )
            _, status, usage = os.wait4(process.pid, 0)
            seconds, process.returncode = time.perf_counter() - began, os.waitstatus_to_exitcode(status)
            if process.returncode:
                output.seek(0)
                sys.exit(f"{command} failed:\n{output.read().decode()}")
        return Timing(seconds, usage.ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024))

    def median(self, measure: Callable[[], Timing], repeats: int | None = None) -> Timing:
        timings = [measure() for _ in range(repeats or self.options.repeats)]
        return Timing(*map(statistics.median, zip(*timings, strict=True)))

    def baseline(self, case: Path, repeats: int | None = None) -> Timing:
        return self.median(
            lambda: self.once(self.fresh(), sys.executable, self.options.baseline, case, self.fresh()), repeats
        )

    def run(self, case: Path, *more: str, engine: str = "temporal") -> tuple[Timing, Path]:
        folder = self.fresh()
        timing = self.once(folder, "tarmac", "run", case, "--out", folder / "out", "--engine", engine, *more)
        if self.options.scorer:
            self.once(folder, sys.executable, self.options.scorer, case, folder / "out")
        return timing, folder

    def durable_run(self, case: Path) -> tuple[Timing, Path]:
        """The median run on Temporal, and the folder of its home and its outputs."""
        if case not in self._runs:
            self._runs[case] = sorted(self.run(case) for _ in range(self.options.repeats))[self.options.repeats // 2]
        return self._runs[case]

    def written(self, case: Case) -> Path:
        write_case(case, folder := self.fresh())
        return folder


def report(work: str, ours: Timing, against: str, theirs: float, target: str) -> float:
    cells = [work, f"{ours.seconds:.2f} s", f"{ours.megabytes:.0f} MB", f"{against}: {theirs:.2f} s"]
    print("|", " | ".join([*cells, f"{ours.seconds / theirs:.2f}", target]), "|", flush=True)
    return theirs / ours.seconds


def runs(watch: Stopwatch) -> None:
    options, speedups = watch.options, []
    for case in (*options.also, options.medium, options.large):
        timed = watch.written(reshuffled(read_case(case).case, options.reshuffle)) if options.reshuffle else case
        baseline = watch.baseline(timed, options.baseline_repeats).seconds
        speedups.append(report(f"`run` {case.name}", watch.durable_run(timed)[0], "baseline", baseline, "under 1"))
    print(f"| geometric mean | | | | {1 / statistics.geometric_mean(speedups):.2f} | 0.33 |", flush=True)


def small(watch: Stopwatch) -> None:
    case = watch.options.small
    baseline = watch.baseline(case, 9).seconds
    inline = watch.median(lambda: watch.run(case, engine="inline")[0], 9)
    report(f"`run --engine inline` {case.name}", inline, "baseline", baseline, "2")
    report(f"`run` {case.name}", watch.durable_run(case)[0], "baseline", baseline, "")
    report(
        "`--help`", watch.median(lambda: watch.once(watch.fresh(), "tarmac", "--help"), 9), "baseline", baseline, "0.5"
    )


def bench(watch: Stopwatch) -> None:
    baseline = 60 * watch.baseline(watch.options.small, 9).seconds
    timing = watch.median(
        lambda: watch.once(watch.fresh(), "tarmac", "bench", "--engine", "temporal", "--out", watch.fresh())
    )
    report("`bench`, 60 runs", timing, "60 baselines", baseline, "1")


def readers(watch: Stopwatch) -> None:
    case = watch.options.large
    run, folder = watch.durable_run(case)
    log, booking = folder / "out" / "log.jsonl", plan(folder)[-1]["booking"]
    commands = {
        "`verify --history`": ("verify", log, "--history"),
        "`replay`, with the report": ("replay", log, "--case", case, "--out", watch.fresh()),
        "`explain`": ("explain", log, booking, "--case", case),
        "`check`": ("check", case),
    }
    for name, command in commands.items():
        timing = watch.median(lambda command=command: watch.once(folder, "tarmac", *command))
        report(f"{name} {case.name}", timing, "its run", run.seconds, "0.25")


def update(watch: Stopwatch) -> None:
    case = watch.options.medium

    def measure() -> Timing:
        _, folder = watch.run(case, "--keep-open", "--run-id", "open")
        planned = Counter(flight for row in plan(folder) for flight in row["flights"].split())
        snapshot = watch.written(with_one_more_cancellation(read_case(case).case, planned))
        with subprocess.Popen(["tarmac", "worker"], env=watch.environment(folder), stderr=subprocess.PIPE) as worker:
            try:
                watch.once(folder, "tarmac", "resume", "open", "--no-worker")  # The worker has then seen the run.
                return watch.once(folder, "tarmac", "update", "open", snapshot, "--no-worker")
            finally:
                worker.terminate()

    report(f"`update` {case.name}", watch.median(measure), "its run", watch.durable_run(case)[0].seconds, "0.2")


def scale(watch: Stopwatch) -> None:
    case = watch.options.medium
    one, _ = watch.durable_run(case)
    ten, _ = watch.run(watch.written(multiplied(read_case(case).case, 10)))
    report(
        f"`run` ten times {case.name}",
        ten,
        "once",
        one.seconds,
        f"12; memory {ten.megabytes / one.megabytes:.1f} of 12",
    )


def plan(folder: Path) -> list[dict[str, str]]:
    with (folder / "out" / "plan.csv").open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("--baseline", "--small", "--medium", "--large"):
        parser.add_argument(name, type=Path, required=True)
    parser.add_argument("--also", type=Path, action="append", default=[], help="another large case")
    parser.add_argument("--scorer", type=Path, help="must exit 0 on every plan")
    parser.add_argument("--only", choices=ROWS, nargs="+", default=ROWS)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--baseline-repeats", type=int, default=1, help="on the large cases")
    parser.add_argument("--reshuffle", type=int, metavar="SEED", help="time the runs on other loads than the cases'")
    options = parser.parse_args()
    print("| Work | Time | Peak memory | Against | Ratio | Target |\n|---|---:|---:|---|---:|---|")
    with tempfile.TemporaryDirectory() as scratch:
        watch = Stopwatch(options, Path(scratch))
        for row in (runs, small, bench, readers, update, scale):
            if row.__name__ in options.only:
                row(watch)


if __name__ == "__main__":
    main()
