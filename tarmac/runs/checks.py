"""What a command can refuse at the outset, while it has made and stored nothing."""

from typing import TYPE_CHECKING

from society.errors import BadInput
from society.log.keys import Keys
from society.log.opening import Settings, check_run_id
from workers.engine import Engine, EngineName, choose_engine
from workers.home import Home

if TYPE_CHECKING:
    from tarmac.airline.cases import Source

LONGEST_TIME_LIMIT = 86_400


def check_start(source: "Source", settings: Settings, run_id: str | None) -> None:
    """Before a key, a database or a server is made."""
    from scenarios.airline.scenario import check_settings

    check_run_id(run_id)
    if source.folder:
        check_settings(settings)
    else:
        source.scenario.facts(settings, Keys())


def checked_limit(time_limit: float) -> float:
    if not 0 <= time_limit <= LONGEST_TIME_LIMIT:  # Nor is NaN.
        raise BadInput(f"--time-limit takes from 0 to {LONGEST_TIME_LIMIT:,} seconds.")
    return time_limit


def checked_engine(choice: EngineName, home: Home) -> Engine:
    """Tries a server of the user's own, so that wrong settings are refused before anything is stored."""
    engine = choose_engine(choice, home)
    if engine.name == "temporal" and not engine.private_server:
        from workers.connection import connect_to_own_server
        from workers.worker import run_until_done

        run_until_done(connect_to_own_server())
    return engine
