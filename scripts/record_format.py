"""Records a key, a database and a run's outputs in the present format, which every later release must open."""

import json
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from society.log.opening import FORMAT
from tests.support import HUB_SMALL, ROOT, SEED, Installation, Negotiated, hub_small

FOLDER = ROOT / "tests" / "fixtures" / f"format-{FORMAT}"


def play_a_day(tarmac: Installation, scratch: Path) -> None:
    """So that the log has every kind of entry."""
    news = shutil.copytree(HUB_SMALL, scratch / "news")
    with (news / "bookings.csv").open("a") as bookings:  # A courier, for whom a ruling must move someone.
        bookings.write("QQQ555,2,Y,TM30,MEDA,2026-01-15T19:00-07:00,,\n")
    by = ("--by", "desk")
    for command in (
        ("run", HUB_SMALL, "--keep-open", "--require-approval", "--run-id", "day", "--out", scratch / "out"),
        ("update", "day", news, *by),
        ("override", "day", "KKK000", "TM34", "--reason", "A funeral", *by),
        ("close", "day", *by),
    ):
        tarmac(*command)
        while waiting := json.loads(tarmac("status", "day", "--json").stdout)["rulings"]:
            tarmac("approve", "day", next(iter(waiting)), *by)


def leave_unfinished(database: Path) -> None:
    """Between commit and reveal, when the sealed bids are in the database alone."""
    negotiated = Negotiated(hub_small(), url=f"sqlite:///{database}", finish=False)
    negotiated.runner.take(negotiated.procedure.first_step())


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        tarmac = Installation(scratch / "home").with_fixed_key()
        play_a_day(tarmac, scratch)
        leave_unfinished(tarmac.home / "tarmac.db")
        shutil.rmtree(FOLDER, ignore_errors=True)
        shutil.copytree(scratch / "out" / "history", FOLDER / "history")
        for name in ("log.jsonl", "plan.csv"):
            shutil.copy(scratch / "out" / name, FOLDER)
        (FOLDER / "key.hex").write_text(SEED.hex() + "\n")
        with closing(sqlite3.connect(tarmac.home / "tarmac.db", isolation_level=None)) as database:
            database.execute("UPDATE society_runs SET options = json_remove(options, '$.out', '$.case')")
            database.execute("DELETE FROM society_attachments WHERE name LIKE 'history/%'")
            database.execute("VACUUM INTO ?", [str(FOLDER / "tarmac.db")])
        for file in filter(Path.is_file, FOLDER.rglob("*")):
            assert not any(path.encode() in file.read_bytes() for path in (folder, str(ROOT))), file
    print(f"Recorded in {FOLDER}")


if __name__ == "__main__":
    main()
