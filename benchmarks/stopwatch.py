"""Timing whole processes, each on a fresh home."""

import argparse
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks.writer import write_case
from scenarios.airline.domain.case import Case

PROGRAMS = Path(sys.executable).parent


class Timing(NamedTuple):
    seconds: float
    megabytes: float  # The peak of the largest process.


class Stopwatch:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options = options
        self._folders = (scratch / str(number) for number in itertools.count())
        self._baselines: dict[Path, Timing] = {}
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
        if case not in self._baselines:
            command = sys.executable, self.options.baseline, case
            self._baselines[case] = self.median(lambda: self.once(self.fresh(), *command, self.fresh()), repeats)
        return self._baselines[case]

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
