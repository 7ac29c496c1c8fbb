"""Where the reference data and case files are. They are read in place, never copied."""

import os
from pathlib import Path

VARIABLE = "ABF_SHARED"
_folder = Path(os.environ.get(VARIABLE) or Path(__file__).parents[2] / "shared")
if os.environ.get(VARIABLE) and not _folder.is_dir():
    raise FileNotFoundError(f"{VARIABLE} names {_folder}, which is not a folder")
SHARED = _folder if (_folder / "cases").is_dir() else None
