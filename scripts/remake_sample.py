"""Remakes the sample run that `tarmac serve` checks by default. Run it whenever the log's format changes.

The run is signed with a new key, whose private half is gone when this ends.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tarmac.web.app import SAMPLE_KEY, SAMPLE_LOG

with tempfile.TemporaryDirectory() as scratch:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("TARMAC_")}

    def tarmac(*arguments: str) -> bytes:
        command = [sys.executable, "-m", "tarmac", *arguments]
        return subprocess.check_output(command, cwd=scratch, env=inherited | {"TARMAC_HOME": scratch})

    tarmac("run", "storm-dfw", "--out", "out", "--engine", "inline")
    shutil.copyfile(Path(scratch, "out", "log.jsonl"), SAMPLE_LOG)
    SAMPLE_KEY.write_bytes(tarmac("key"))
