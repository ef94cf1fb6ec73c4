"""Seeded random cases, exported in every shape. A failure names the seed that repeats it."""

import json
import random
import re
import tomllib

import pytest

from benchmarks.writer import write_case
from scenarios.airline.files.faults import CaseError
from scenarios.airline.files.partial import read_partial
from scenarios.airline.files.reader import read_case
from tarmac.airline.starting import write_from_exports
from tests.rendered import Rendered
from tests.scenarios.airline.files.exporter import Exporter, in_any_order, random_case
from tests.scenarios.airline.files.test_properties import damage

pytestmark = pytest.mark.slow


def test_an_export_reads_as_the_clean_case_also_as_a_later_or_a_partial_snapshot(tmp_path):
    for seed in range(80):
        case = random_case(seed)
        folder = (exporter := Exporter(case, seed)).write(tmp_path / str(seed))
        read = read_case(folder)
        assert in_any_order(read.case) == in_any_order(case), (seed, exporter.shape)
        (folder / "case.toml").write_text(
            f"name = 'case'\nnow = {tomllib.loads((folder / 'case.toml').read_text())['now']}"
        )
        assert read_case(folder, json.loads(json.dumps(read.description)), case.flights).case == read.case, seed
        assert read_partial(folder, read).case == read.case, (seed, exporter.shape)


def test_an_export_gets_the_plan_of_the_clean_case(tmp_path):
    for seed in range(12):
        write_case(case := random_case(seed), tmp_path / "clean")
        folders = (tmp_path / "clean", Exporter(case, seed).write(tmp_path / str(seed)))
        clean, exported = (Rendered(read_case(folder).case).files["plan.csv"] for folder in folders)
        assert exported == clean, seed
        assert clean.count(b"\n") > 1


def test_a_guessed_description_is_right_or_asks(tmp_path):
    answers = {"free": '"*_Available"', "X": '"cancelled"'}
    for seed in range(40):
        case = random_case(seed)
        exporter = Exporter(case, seed)
        source, folder = exporter.write(tmp_path / str(seed)), tmp_path / str(seed) / "case"
        write_from_exports(folder, [source], tomllib.loads((source / "case.toml").read_text())["now"].isoformat())
        answers["dates"] = '"day first"' if exporter.shape["dates"].startswith("%d") else '"month first"'
        text = (folder / "case.toml").read_text()
        (folder / "case.toml").write_text(
            re.sub(r'(?m)^(\w+) = "\?"', lambda key: f"{key[1]} = {answers[key[1]]}", text)
        )
        if exporter.shape["timetable"] == "utc":  # Nothing in these files says so.
            (folder / "case.toml").write_text(
                (folder / "case.toml").read_text().replace("[flights]", "[flights]\ntimes = 'utc'")
            )
        assert in_any_order(read_case(folder).case) == in_any_order(case), (seed, exporter.shape)


@pytest.mark.parametrize("timetable", ["ssim", "clocks"])
def test_damaged_exports_give_a_case_or_a_clear_refusal(tmp_path, timetable):
    outcomes = {"read": 0, "refused": 0}
    for seed in range(150):
        draw = random.Random(seed)
        if seed % 15 == 0:
            folder = Exporter(random_case(seed), seed, timetable=timetable).write(tmp_path / str(seed))
            base = read_case(folder)
        path = folder / "season.dat" if timetable == "ssim" else draw.choice(sorted(folder.iterdir()))
        original = path.read_bytes()
        place = draw.randrange(len(original) // 201 or 1) * 201 + draw.choice([*range(70), 192, 193])
        in_place = original[:place] + bytes([draw.choice(b"0123456789 AXJ+-")]) + original[place + 1 :]
        path.write_bytes(in_place if seed % 2 else damage(original, draw))
        try:
            read_partial(folder, base) if seed % 5 == 0 else read_case(folder)
            outcomes["read"] += 1
        except CaseError as error:
            outcomes["refused"] += 1
            assert all(fault.cause and fault.suggestion for fault in error.faults), f"seed {seed}"
        except Exception as error:
            pytest.fail(f"seed {seed}: {error!r}")
        path.write_bytes(original)
    assert min(outcomes.values()) > 5
