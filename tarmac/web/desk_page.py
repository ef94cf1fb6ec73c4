"""The live page. It holds no data, and fetches all that it shows."""

from pathlib import Path

from tarmac.airline.report.page import TEMPLATES
from tarmac.outputs.page import render_page


def desk_page(run_id: str) -> bytes:
    return render_page(Path(__file__).parent / "screen" / "desk.html", TEMPLATES, run=run_id)
