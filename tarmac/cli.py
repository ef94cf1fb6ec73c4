"""The `tarmac` command. Exit status: 0 done, 1 a failed run or verification, 2 bad input."""

import errno
import gc
import os
import re
import sys
from collections.abc import Callable
from typing import NoReturn

import typer

from society.errors import BadInput, Cause, SocietyError, Violation
from tarmac.commands import amend, audit, backup, bench, cases, desk, explain, remarks, run, serve, shift, status, watch
from tarmac.commands.process import run_process
from tarmac.commands.terminal import say

COMMANDS: tuple[Callable[..., None], ...] = (
    cases.init,
    cases.check,
    remarks.remarks,
    run.run,
    explain.explain,
    audit.verify,
    audit.replay,
    audit.key,
    serve.serve,
    status.runs,
    status.status,
    watch.watch,
    desk.desk,
    run.resume,
    amend.update,
    shift.flight,
    shift.booking,
    amend.approve,
    amend.reject,
    explain.options,
    amend.override,
    amend.close,
    run.worker,
    backup.backup,
    backup.restore,
    bench.bench,
)

BAD_PATH = (errno.ENAMETOOLONG, errno.ENOTDIR, errno.EISDIR, errno.ELOOP)

ADVICE: dict[Cause, str] = {
    "other key": "If another installation wrote it, give that one's public key with --key.",
    "not a log": "Give the log.jsonl in a run's --out folder.",
}


def app_for(arguments: list[str]) -> typer.Typer:
    """With only the command that is asked for, since Typer builds every option of each that it has."""
    app = typer.Typer(
        help="The best legal rebooking plan for a disrupted airline, with a log that anyone can verify.",
        epilog="Example: tarmac run storm-dfw --out out",
        callback=lambda: None,  # Without one, a lone command would need no name.
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
    )
    for command in [each for each in COMMANDS if [each.__name__] == arguments[:1]] or COMMANDS:
        # Left to itself, the list of commands cuts each line off at the width of the terminal.
        app.command(short_help=re.split(r"(?<=\.)\s", command.__doc__ or "")[0])(command)
    return app


def _verdict(violation: Violation) -> str:
    if violation.cause == "no history":
        return (
            f"The log is sound, but I7 could not be checked: {violation.reason}.\n"
            "Only a run on Temporal writes one. Check an inline run without --history."
        )
    if violation.cause == "open":
        advice = "It is sound as far as it goes. If its run is still open, add --allow-open. If not, get a whole copy."
        return f"Verification failed: {violation}.\n{advice}"
    again = "Get a fresh copy from its signer, or have them write it again with `tarmac resume`."
    return f"Verification failed: {violation}.\nDo not rely on this log. {ADVICE.get(violation.cause, again)}"


def exit_status(arguments: list[str]) -> int:
    try:
        app_for(arguments)(arguments, prog_name="tarmac")
    except SystemExit as stop:
        return int(stop.code or 0)
    except Violation as violation:
        say(_verdict(violation))
    except SocietyError as error:
        say(str(error))
        return 2 if isinstance(error, BadInput) else 1
    except OSError as error:
        say(f"{error.filename or 'The system'}: {error.strerror or error}. Correct that, then try again.")
        return 2 if error.errno in BAD_PATH else 1
    except Exception as error:
        if not type(error).__module__.startswith("sqlalchemy"):
            raise
        from society.runtime.database import complaint

        say(complaint(error))
    return 1


def main() -> NoReturn:
    # A large case is millions of objects that live to the end, and the default collector keeps walking them.
    gc.set_threshold(2_000_000, 20, 100)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Nothing here uses them, and they spin as NumPy loads.
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    run_process(lambda: exit_status(sys.argv[1:]))
