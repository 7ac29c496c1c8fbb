"""Marking a class's hand-ins of the example assignment, through the command."""

import csv
import io
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from components import ASSETS
from components.lessons.reading import load_library
from tests.components.conftest import Visitor
from tests.components.students import hand_in

STUDENTS = 120


def main() -> None:
    visitor, first = Visitor(load_library([ASSETS / "lessons"])), random.randrange(10**6)
    ids = [f"s{first + k}" for k in range(STUDENTS)]
    with tempfile.TemporaryDirectory() as folder:
        with (file := Path(folder, "links.csv")).open("w", newline="") as table:
            rows = ((name, hand_in(visitor, name, careful=k % 3 > 0)) for k, name in enumerate(ids))
            csv.writer(table).writerows([("Student id", "Link"), *rows])
        start = time.perf_counter()
        command = [sys.executable, "-c", "from components.web.cli import main; main()", "--mark", str(file)]
        text = subprocess.run(command, capture_output=True, check=True).stdout.decode("utf-8-sig")
    totals = [row["total"] for row in csv.DictReader(io.StringIO(text))]
    print(
        f"{len(totals)} hand-ins marked in {time.perf_counter() - start:.1f} s; {totals.count('6.0')} have "
        "full marks"
    )


if __name__ == "__main__":
    main()
