"""The live page. It holds no data, and fetches all that it shows."""

from html import escape


def desk_page(run_id: str) -> bytes:
    return f"<!doctype html><title>Tarmac</title><p>Run {escape(run_id)} is served under api/.".encode()
