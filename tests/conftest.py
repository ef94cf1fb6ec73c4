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
