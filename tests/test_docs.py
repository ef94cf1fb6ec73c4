"""The commands in the docs work as they are printed."""

import re
import shutil
import subprocess

import pytest

from tarmac.cli import COMMANDS
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BUILDS_OR_INSTALLS = re.compile(r"\s*(make\b|git clone |(python3? -m )?(pip|pipx|uv pip|uv tool) install )")


def commands_in(page):
    blocks = re.findall(r"^```sh\n(.*?)^```", page.read_text(), flags=re.MULTILINE | re.DOTALL)
    lines = "".join(blocks).replace("\\\n", "").splitlines()
    return "\n".join(line for line in lines if not BUILDS_OR_INSTALLS.match(line))


@pytest.mark.parametrize("page", [page for page in PAGES if commands_in(page)], ids=lambda page: page.name)
def test_a_pages_commands_run_in_order_in_a_new_folder(page, tarmac, tmp_path):
    folder = tmp_path / "work"
    shutil.copytree(ROOT / "examples", folder / "examples")
    script = ["bash", "-euxo", "pipefail", "-c", commands_in(page)]
    done = subprocess.run(script, cwd=folder, env=tarmac.environment, capture_output=True, text=True, timeout=280)
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_reference_lists_every_command():
    reference = (ROOT / "docs" / "commands.md").read_text()
    assert [command.__name__ for command in COMMANDS if f"| `{command.__name__}" not in reference] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_source_files_that_a_page_names_exist(page):
    paths = re.findall(r"`((?:society|scenarios|tarmac|workers|workflows|activities)/[\w./-]+)`", page.read_text())
    assert [path for path in paths if not (ROOT / path).exists()] == []
