"""Finding a case's files in its folder, and reading their text."""

from collections.abc import Sequence
from pathlib import Path

from charset_normalizer import from_bytes

from scenarios.airline.files import limits
from scenarios.airline.files.faults import BadCell, Fault
from scenarios.airline.files.spelling import fold, near_miss

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOK_SUFFIXES)
_OTHER_DATA_SUFFIXES = ("", ".numbers", ".json", ".yaml", ".yml", ".xml", ".pdf", ".parquet", ".gz", ".zip", ".cvs")
_START_AFRESH = "`tarmac init FOLDER` writes a case to start from."


def list_folder(folder: Path, *, is_partial: bool = False) -> list[Path]:
    try:
        # Hidden files and Excel's lock files are not the user's.
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$")))
    except NotADirectoryError:
        raise BadCell("this is a file, and a case is a folder", "Give the folder that holds case.toml.") from None
    except (OSError, ValueError) as error:
        raise BadCell(f"the folder cannot be read ({_reason(error)})", f"Check its path. {_START_AFRESH}") from None
    if not is_partial and not any(fold(path.stem) in ("case", "flights", "bookings") for path in paths):
        raise BadCell("the folder holds no case.toml, flights.csv or bookings.csv", f"Check its path. {_START_AFRESH}")
    return paths


def find_file(
    paths: Sequence[Path], stem: str, suffixes: Sequence[str], faults: list[Fault], *, is_required: bool
) -> Path | None:
    """The one file called `stem`, in any letter case, with one of the suffixes."""
    name = stem + suffixes[0]
    found = [path for path in paths if path.stem.strip().casefold() == stem and path.suffix.casefold() in suffixes]
    if len(found) == 1:
        return found[0]
    if found:
        cause = f"{found[1].name} is in the folder too, and either could be meant"
        faults.append(Fault(found[0].name, None, None, cause, "Keep one, and move the other out of the folder."))
    elif misnamed := next((path for path in paths if resembles(path, stem, suffixes)), None):
        suggestion = f"Save it as {name}, or move it out of the folder."
        faults.append(Fault(misnamed.name, None, None, f"the name is close to {name}, which is missing", suggestion))
    elif is_required:
        faults.append(Fault(name, None, None, "the file is missing", f"Add it. {_START_AFRESH}"))
    return None


def resembles(path: Path, stem: str, suffixes: Sequence[str]) -> bool:
    if path.suffix.casefold() not in (*suffixes, *TABLE_SUFFIXES, *_OTHER_DATA_SUFFIXES) or path.is_dir():
        return False
    typed = fold(path.stem)
    return stem in typed or typed.startswith(stem.removesuffix("s")) or near_miss(typed, [stem]) is not None


def read_bytes(path: Path, most: int) -> bytes:
    try:
        size = path.stat().st_size
        if not path.is_file():
            raise BadCell("this is not a file", "Put the file itself in its place.")
        if size > most:
            raise too_large(f"the file has {size:,} bytes", most)
        return path.read_bytes()
    except (OSError, ValueError) as error:
        suggestion = "Check that it exists, that you may read it, and that no other program holds it."
        raise BadCell(f"the file cannot be read ({_reason(error)})", suggestion) from None


def read_text(path: Path, most: int) -> str:
    data = read_bytes(path, most)
    if (lines := max(data.count(b"\n"), data.count(b"\r"))) > limits.LINES:
        raise too_large(f"the file has {lines:,} lines", limits.LINES)
    # Among all the encodings there are, a few accented names are too little to choose by.
    matches = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10, preemptive_behaviour=False)
    # The library's own ranking can put Windows-1252 before valid UTF-8, which garbles names.
    match = max(matches, key=lambda match: match.multi_byte_usage, default=None)
    if match is None:
        raise BadCell("the file is not text in UTF-8, UTF-16 or Windows-1252", "Save it again as UTF-8.")
    return str(match)


def too_large(size: str, most: int) -> BadCell:
    suggestion = "Leave out what the disruption does not touch, or split the case."
    return BadCell(f"{size}, and the limit is {most:,}", suggestion)


def _reason(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error).lower()
