"""What holds for every command: help with an example, and a plain answer to a mistake."""

import json
import os
import re
import shlex
import shutil
import socket

import pytest
from typer.main import get_command

from tarmac.cli import app_for, exit_status
from tests.support import HUB_SMALL, Installation, rows

COMMANDS = get_command(app_for([])).commands
ADVICE = re.compile(
    r"\b(Add|Check|Choose|Correct|Give|Get|Keep|Name|Run the|Say|See|Send|Set|Start|Try|Use|To steer|give|add)\b"
    r"|`tarmac | takes a | is up to "  # The last two give the form to use.
)


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """A folder with a closed run `done`, an open run `live`, and some things that are not what they seem."""
    folder = tmp_path_factory.mktemp("desk")
    tarmac = Installation(folder / "home")
    shutil.copytree(HUB_SMALL, folder / "case")
    for name, options in [("done", []), ("live", ["--keep-open"])]:
        tarmac("run", "case", "--out", name, "--run-id", name, "--engine", "inline", *options, cwd=folder)
    shutil.copytree(HUB_SMALL, folder / "typo")
    (folder / "typo" / "bookings.csv").write_text((HUB_SMALL / "bookings.csv").read_text().replace("UMNR", "UNMR"))
    shutil.copytree(HUB_SMALL, folder / "later")
    with (folder / "later" / "bookings.csv").open("a") as file:
        file.write("NEW111,1,Y,TM30,,,,\n")
    (folder / "file").write_text("Not a folder, a log or a key.")
    (folder / "empty").mkdir()
    return folder, tarmac


@pytest.fixture
def call(desk, monkeypatch, capsys):
    """In this process, where what would have been a traceback fails the test."""
    folder, tarmac = desk
    monkeypatch.chdir(folder)
    for name in os.environ.keys() - tarmac.environment.keys():
        monkeypatch.delenv(name)
    for name, value in tarmac.environment.items():
        monkeypatch.setenv(name, value)

    def call(line, status=0):
        returned, printed = exit_status(shlex.split(line)), capsys.readouterr()
        assert returned == status, printed
        return printed

    return call


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_an_example_that_parses(name, call):
    shown = " ".join(call(f"{name} --help").out.split())
    [example] = re.findall(rf"Example: (?:\w+=\S+ )?tarmac {name}\b(.*)", COMMANDS[name].help)
    assert f"tarmac {name}{example}" in shown
    COMMANDS[name].make_context(name, shlex.split(example.partition(">")[0]))
    assert all(option.help for option in COMMANDS[name].params if option.param_type_name == "option")


@pytest.mark.parametrize("name", COMMANDS)
def test_an_unknown_option_points_to_the_help(name, call):
    assert f"tarmac {name} -" in call(f"{name} --nonsense", 2).err


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("nonsense", 2),
        *((f"init {folder}", 2) for folder in ("case", "file", "file/inside")),
        *(
            (command.format(case), 2)
            for command in ("check {}", "run {} --out o", "update live {}", "bench --case {} --out o")
            for case in ("missing", "file", "empty", "typo", "x" * 300)
        ),
        ("check the-machine", 2),
        ("check ''", 2),
        ("run case", 2),
        ("run case --out file", 2),
        ("run case --out o --engine inline --arm nonsense", 2),
        ("run later --out o --engine inline --run-id done", 2),
        ("run case --out o --engine inline --run-id ../up", 2),
        ("run case --out o --time-limit nan", 2),
        ("run case --out o --seed -1", 2),
        *(
            (command.format(log), status)
            for command in ("verify {}", "replay {} --out o", "explain {} AAA111 --case case")
            for log, status in [
                ("missing", 2),
                ("empty", 2),
                ("x" * 300, 2),
                ("file", 1),
                ("done --key file", 2),
                ("done --key home/signing.key", 2),
                (f"done --key {'a' * 64}", 1),
            ]
        ),
        ("verify live", 1),
        ("verify done --history", 1),
        ("replay done --out file", 2),
        ("replay done --out o --case storm-dfw", 2),
        ("explain done AAA111", 2),
        ("explain done AAA112 --case case", 2),
        ("explain done AAA111 --case case --trip 2", 2),
        ("explain done NEW111 --case later", 2),
        *((f"{command} missing", 2) for command in ("status", "resume", "approve", "reject", "close")),
        ("update done case", 2),
        ("approve live", 2),
        ("override live NOBODY TM32 --reason why", 2),
        ("override live KKK000 TM99 --reason why", 2),
        ("override live BBB222 TM34 --reason why", 2),
        ("override live KKK000 TM34 --trip 2 --reason why", 2),
        ("override live KKK000 '' --reason why", 2),
        ("override live KKK000 TM34 --cabin Q --reason why", 2),
        ("override live KKK000 TM34 --reason ''", 2),
        ("bench --out o --seeds x", 2),
        ("bench --out o --arm nonsense", 2),
        ("serve --log done", 2),
        (f"serve --log missing --key {'a' * 64}", 2),
        ("serve --key home/signing.key", 2),
        ("serve --port 70000", 2),
    ],
    ids=lambda value: str(value)[:60],
)
def test_a_mistake_is_told_what_to_do_next(line, status, call, desk):
    said = call(line, status).err
    assert ADVICE.search(said), said
    assert not (desk[0] / "o").exists()


def test_serve_says_when_its_port_is_taken(call):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in call(f"serve --port {taken.getsockname()[1]}", 2).err


def test_a_newcomer_gets_from_nothing_to_an_answer(call, tmp_path):
    case, out = tmp_path / "new" / "case", tmp_path / "out"
    call(f"init {case}")
    assert re.search(r"minor +1: REF002", call(f"check {case}").out)
    call(f"run {case} --out {out} --engine inline")
    assert rows(out / "plan.csv")[0]["name"] == "Passenger 1"
    told = call(f"explain {out} ref007 --case {case}").out
    assert told.startswith("REF007: ")
    assert "Passenger 7" not in told
    assert json.loads(call(f"explain {out} REF010 --case {case} --json").out)["status"] == "not displaced"
    call(f"replay {out} --out {tmp_path / 'again'} --case {case}")
    for name in ("plan.csv", "exceptions.csv", "report.html"):
        assert (tmp_path / "again" / name).read_bytes() == (out / name).read_bytes()


def test_init_leaves_a_folder_alone_if_it_holds_any_part_of_a_case(call, tmp_path):
    (tmp_path / "Bookings.xlsx").write_text("mine")
    call(f"init {tmp_path}", 2)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("Bookings.xlsx", "mine")]


def test_check_gives_faults_and_the_displaced_to_scripts(call):
    [fault] = json.loads(call("check typo --json", 2).out)["faults"]
    assert (fault["file"], fault["line"], fault["column"]) == ("bookings.csv", 3, "needs")
    found = json.loads(call("check case --json").out)
    assert (found["displaced"], found["classes"]["assistance"]["bookings"]) == (28, ["CCC333", "NNN333"])


def test_a_users_text_cannot_drive_the_terminal(call, tmp_path):
    case = shutil.copytree(HUB_SMALL, tmp_path / "case")
    (case / "bookings.csv").write_text("booking,flights,\x1b[2Jnote\nAAA111,TM30,x\n")
    assert "\\x1b[2Jnote" in call(f"check {case}").out
    assert "\x1b" not in call("explain done '\x1b[2J' --case case", 2).err
