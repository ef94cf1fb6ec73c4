"""A desk's screen and its API."""

import gc
import os
import re
import secrets
from contextlib import suppress

from society.errors import BadInput
from tarmac.commands import process
from tarmac.commands.options import Host, NoWorker, Port, RunId, SameEngine
from tarmac.commands.terminal import say, show

TOKEN = "TARMAC_DESK_TOKEN"
SHORTEST_TOKEN = 16  # Where other machines can guess at it.
GRACE_SECONDS = 20  # To finish an action, and to bring the files up to date.


def desk(
    run_id: RunId,
    host: Host = "127.0.0.1",
    port: Port = 8001,
    engine: SameEngine = None,
    no_worker: NoWorker = False,
) -> None:
    """Serve a run's live page and JSON API, for a desk's agents and an airline's systems.

    It serves nothing without its token: TARMAC_DESK_TOKEN, or a random one in the link that it prints.

    Example: tarmac desk 3f9c2a7be014 --port 8001
    """
    given = os.environ.get(TOKEN, "").strip()
    if not re.fullmatch(r"[!-~]*", given):
        raise BadInput(f"{TOKEN} may hold only ASCII letters, digits and marks. Make one with: openssl rand -hex 24")
    from tarmac.runs.desk.live_run import LiveRun
    from tarmac.web.desk.app import create_server

    process.share_freed_memory()
    run = LiveRun(run_id, engine=engine, with_worker=not no_worker, say=say)
    token = given or secrets.token_urlsafe(24)
    server = create_server(run, token, host, port)
    if not server.is_on_loopback:
        if len(token) < SHORTEST_TOKEN:
            raise BadInput(f"Other machines can reach {host}, so {TOKEN} needs {SHORTEST_TOKEN} characters or more.")
        say("Other machines can connect, and names and the token travel as plain text. Put a TLS proxy in front.")
    process.allow_grace(GRACE_SECONDS)
    with suppress(KeyboardInterrupt), run:
        gc.collect()
        gc.freeze()  # Or each collection would walk the whole case, in the middle of someone's action.
        for url in server.urls:
            show(f"The desk of run {run.id}: {url}?token={f'${TOKEN}' if given else token}")
        say("Anyone who has the token can read and act. Stop it with Ctrl+C.")
        server.run(on_stop=run.end_streams)
