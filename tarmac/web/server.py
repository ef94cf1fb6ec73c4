"""Waitress, made to keep answering when uploads stall, and to let the app word the refusal of one that is too large."""

import socket
from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address
from typing import Any

from flask import Flask
from waitress import wasyncore
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import BaseWSGIServer, create_server
from waitress.utilities import RequestEntityTooLarge

from society.errors import BadInput

MOST_CONNECTIONS = 100  # Each may hold an upload on disk. One more displaces whichever has been silent longest.
SILENCE_SECONDS = 30


class _Request(HTTPRequestParser):
    is_too_large = False

    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        if isinstance(self.error, RequestEntityTooLarge):  # The app refuses it by its length, and reads nothing.
            self.error, self.is_too_large, self.connection_close = None, True, True
            self.headers = {
                **self.headers,
                "CONTENT_LENGTH": str(self.adj.max_request_body_size),
                "CONNECTION": "close",
            }
            return len(data)
        return consumed


class _Channel(HTTPChannel):
    parser_class = _Request
    _has_refused = _is_draining = False

    def __init__(self, server: Any, *arguments: Any, **keywords: Any) -> None:
        idle = [channel for channel in server.active_channels.values() if not channel.requests]
        if idle and len(server.active_channels) >= server.adj.connection_limit // 2:
            HTTPChannel.handle_close(min(idle, key=lambda channel: channel.last_activity))
        super().__init__(server, *arguments, **keywords)

    def received(self, data: bytes) -> bool:
        return not self._has_refused and super().received(data)

    def service(self) -> None:
        self._has_refused = getattr(self.requests[0], "is_too_large", False)
        super().service()

    def handle_close(self) -> None:
        """To close on a client that is still sending would reset it before it had read the refusal."""
        if self._has_refused and self.socket and not (self._is_draining or self.total_outbufs_len):
            with suppress(OSError):
                self.socket.shutdown(socket.SHUT_WR)
                self._is_draining, self.will_close = True, False
                return
        super().handle_close()


class Server:
    """It listens at once, and answers while it runs. `settings` are Waitress's."""

    def __init__(self, app: Flask, host: str, port: int, connections: int = MOST_CONNECTIONS, **settings: Any) -> None:
        self._sockets: dict[int, Any] = {}
        try:
            self._server = create_server(
                app,
                map=self._sockets,
                host=host,
                port=port,
                ident="tarmac",
                max_request_body_size=app.config["MAX_CONTENT_LENGTH"] + 1,
                connection_limit=2 * connections,
                channel_timeout=SILENCE_SECONDS,
                cleanup_interval=5,
                **settings,
            )
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or "no such address"
            raise BadInput(f"Cannot listen on {host}, port {port}: {reason}. Give another --host or --port.") from None
        self._listeners: list[Any] = [each for each in self._sockets.values() if isinstance(each, BaseWSGIServer)]
        for listener in self._listeners:
            listener.channel_class = _Channel
        addresses = [listener.getsockname() for listener in self._listeners]
        self.urls = [f"http://{f'[{name}]' if ':' in name else name}:{number}/" for name, number in addresses]
        self.is_on_loopback = all(ip_address(name).is_loopback for name, _ in addresses)

    def run(self, on_stop: Callable[[], None] = lambda: None) -> None:
        """Until Ctrl+C or `stop`. It then calls `on_stop`, and lets the requests that are under way finish."""
        try:
            wasyncore.loop(timeout=1, use_poll=True, map=self._sockets)
        finally:
            on_stop()
            self._server.task_dispatcher.shutdown()

    def stop(self) -> None:
        """From another thread."""
        self._listeners[0].trigger.pull_trigger(lambda: wasyncore.close_all(self._sockets))
