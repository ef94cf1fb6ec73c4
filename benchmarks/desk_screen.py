"""How long the desk's page takes in a real browser, each time in a new profile with nothing cached."""

import shutil
import statistics
import time
from collections.abc import Sequence

from playwright.sync_api import Browser, sync_playwright

SETTLE_SECONDS = 2  # For the browser to finish starting its own processes.
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
# Playwright's own waits back off, and would add up to half a second.
SHOWS = "([selector, text]) => document.querySelector(selector)?.textContent.includes(text)"


def screen_seconds(link: str, bookings: Sequence[str]) -> tuple[float, float]:
    """The medians until the queue is painted, and until the first search has painted its booking."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        first, search = zip(*(_visit(browser, link, booking) for booking in bookings), strict=True)
    return statistics.median(first), statistics.median(search)


def _visit(browser: Browser, link: str, booking: str) -> tuple[float, float]:
    with browser.new_context() as context:
        page = context.new_page()

        def until(selector: str, text: str, began: float) -> float:
            page.wait_for_function(SHOWS, arg=[selector, text], polling=10)
            page.evaluate(PAINTED)
            return time.perf_counter() - began

        time.sleep(SETTLE_SECONDS)
        began = time.perf_counter()
        page.goto(link, wait_until="commit")
        first, began = until("#exceptions tbody tr", "", began), time.perf_counter()
        page.keyboard.press("/")
        page.keyboard.insert_text(booking)
        return first, until("article h3", booking, began)
