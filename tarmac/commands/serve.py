"""Verifying logs over HTTP."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Option

from society.errors import BadInput
from tarmac.commands.options import AllowOpen, Host, Port
from tarmac.commands.terminal import say


def serve(
    log: Annotated[
        Path | None, Option("--log", metavar="LOG", help="The log that GET /verify checks. By default, a sample.")
    ] = None,
    key: Annotated[
        str | None, Option(metavar="HEX_OR_FILE", help="The public key to trust. By default, the sample's.")
    ] = None,
    host: Host = "127.0.0.1",
    port: Port = 8000,
    max_mb: Annotated[int, Option(metavar="N", min=1, max=1000, help="The largest upload, in megabytes.")] = 30,
    allow_open: AllowOpen = False,
) -> None:
    """Verify logs over HTTP, with a page for people. It never loads a private key.

    Example: tarmac serve --log out/log.jsonl --key "$(tarmac key)"
    """
    from tarmac.runs.trust import given_key, log_file
    from tarmac.web.app import KEY_SHOWN, MEGABYTE, SAMPLE_KEY, SAMPLE_LOG, create_app
    from tarmac.web.server import Server
    from workers.home import Home

    if log and key is None:
        raise BadInput('Give the public key of the log\'s signer too. For a log of your own: --key "$(tarmac key)"')
    own_log = log_file(log) if log else SAMPLE_LOG if key is None else None
    trusted = given_key(str(SAMPLE_KEY) if key is None else key, Home())
    app = create_app(own_log, trusted, max_mb * MEGABYTE, allow_open=allow_open)
    server = Server(app, host, port)
    for url in server.urls:
        say(f"Serving on {url}")
    say(f"It trusts the key {trusted[:KEY_SHOWN]}...{' of the sample run' * (key is None)}. Stop it with Ctrl+C.")
    with suppress(KeyboardInterrupt):
        server.run()
