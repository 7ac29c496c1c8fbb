"""The Dash front end. It is installed as `abf_dashboard`, so imports within it are relative."""

from pathlib import Path

_HERE = Path(__file__).parent
ASSETS = _HERE / "assets" if (_HERE / "assets").is_dir() else _HERE.parent / "assets"
