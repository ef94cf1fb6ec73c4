"""Headless Chromium, for the tests that import these fixtures."""

import shutil

import pytest
from playwright.sync_api import sync_playwright


# Playwright keeps an event loop running, which must not outlast the module and meet another test's.
@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium")
    assert program, "Chromium is not on PATH. `make test` installs it."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """Fails the test if the page reports an error, which includes anything that its policy had to block."""
    page, errors = browser.new_page(), []
    page.on("pageerror", errors.append)
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    yield page
    page.close()
    assert errors == []


@pytest.fixture
def show(page, tmp_path):
    """Opens the report of anything that has a run's `files`."""

    def open_report(run):
        (tmp_path / "report.html").write_bytes(run.files["report.html"])
        page.goto((tmp_path / "report.html").as_uri())
        return page

    return open_report


def cells(rows):
    """The text of a locator's table rows."""
    return rows.evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.innerText.replace(/\\s+/g, ' ').trim()))"
    )
