import signal

import pytest

from tests.support import Installation

pytest_plugins = ["tests.services"]


@pytest.fixture
def tarmac(tmp_path):
    return Installation(tmp_path / "home")


def pytest_configure():
    # A shell starts a background job with Ctrl-C ignored, and the commands under test would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"temporal_address", "postgres_cluster", "browser"}.intersection(
            item.fixturenames
        ) or "postgres" in item.name:
            item.add_marker("server")
        if "tarmac" in item.fixturenames:  # It starts whole commands.
            item.add_marker("slow")
