"""Tarmac as others install it. Its dependencies are borrowed from this environment, so that nothing is downloaded."""

import ast
import json
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

from tests.support import ROOT, Installation

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
PACKAGES = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree, as a commit of it would be."""
    folder = tmp_path_factory.mktemp("repository")
    for package in (*PACKAGES, "packaging"):
        shutil.copytree(ROOT / package, folder / package, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "All"]):
        subprocess.run([*git, *arguments], cwd=folder, check=True)
    return folder


def wheel_of(repository, folder):
    subprocess.run([*PIP, "wheel", *OFFLINE, "--wheel-dir", folder, repository], check=True)
    [wheel] = folder.glob("*.whl")
    sources = {path for package in PACKAGES for path in (repository / package).rglob("*") if path.is_file()}
    with zipfile.ZipFile(wheel) as archive:
        assert {path.relative_to(repository).as_posix() for path in sources} <= set(archive.namelist())
    return str(wheel)


def environment_with(target, folder):
    venv.create(folder, symlinks=True)
    [site] = folder.glob("lib/*/site-packages")
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    python = folder / "bin" / "python"
    subprocess.run(
        [*PIP, "--python", python, "install", *OFFLINE, "--ignore-installed", "--no-compile", target], check=True
    )
    return python, site


@pytest.mark.slow
def test_the_librarys_wheel_holds_society_alone_and_negotiates(repository, tmp_path):
    subprocess.run([*PIP, "wheel", *OFFLINE, "--wheel-dir", tmp_path, repository / "packaging" / "society"], check=True)
    python, site = environment_with(*tmp_path.glob("tarmac_society-*.whl"), tmp_path / "venv")
    assert [package for package in PACKAGES if (site / package).exists()] == ["society"]
    example = subprocess.run([python, "-I", ROOT / "examples" / "meeting_rooms.py"], capture_output=True, text=True)
    assert "signed" in example.stdout, example.stderr


@pytest.mark.slow
@pytest.mark.server
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_runs_outside_the_checkout_beside_the_users_own_modules(source, repository, tmp_path):
    environment, folder = tmp_path / "venv", tmp_path / "work"
    target = wheel_of(repository, tmp_path) if source == "wheel" else f"git+{repository.as_uri()}"
    python, site = environment_with(target, environment)
    folder.mkdir()
    for package in PACKAGES:
        (folder / f"{package}.py").write_text("raise SystemExit('This is the module of the user.')")
    settings = Installation(tmp_path / "home").environment
    settings.pop("PYTHONPATH", None)

    def run(*command):
        done = subprocess.run(command, cwd=folder, env=settings, capture_output=True, text=True, timeout=200)
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert Path(run(python, "-I", "-c", "import workflows; print(workflows.__file__)").strip()).is_relative_to(site)
    tarmac = environment / "bin" / "tarmac"
    summary = json.loads(run(tarmac, "run", "storm-dfw", "--out", "out", "--engine", "temporal", "--json"))
    assert (summary["status"], summary["displaced"]) == ("closed", 180)
    assert (folder / "out" / "report.html").exists()
    run(tarmac, "init", "case")


@pytest.mark.parametrize(("folder", "packages"), [(".", PACKAGES), ("packaging/society", ["society"])])
def test_every_library_that_a_wheel_imports_is_a_dependency(folder, packages):
    def plain(name):
        return re.match(r"[\w.-]+", name).group().lower().replace("_", "-")

    declared = {
        plain(each) for each in tomllib.loads((ROOT / folder / "pyproject.toml").read_text())["project"]["dependencies"]
    }
    imported = set()
    for path in (path for package in packages for path in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                modules = [node.module] if isinstance(node, ast.ImportFrom) else [each.name for each in node.names]
                imported |= {module.partition(".")[0] for module in modules}
    providers = packages_distributions()
    libraries = imported - set(packages) - sys.stdlib_module_names
    assert {name for name in libraries if declared.isdisjoint(map(plain, providers[name]))} == set()
