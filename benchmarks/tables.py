"""read_table beside pandas, which is told each file's format. Run as `python -m benchmarks.tables`."""

import io
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from abf_core import read_table

from .timing import cpu_seconds

ROWS = (100, 20_000, 200_000)


def files(rows: int) -> dict[str, tuple[bytes, dict[str, Any]]]:
    """Each file, with the options that pandas needs to read it correctly."""
    random = np.random.default_rng(rows)
    pair = pd.DataFrame({"x": np.linspace(0, 50, rows), "y": random.normal(0, 3000, rows)})
    dated = pair.assign(x=pd.date_range("2020-01-25", periods=rows, freq="37min"))
    wide = pd.DataFrame(random.normal(size=(rows, 8)).round(4), columns=list("abcdefgh"))
    wide["site"] = random.choice(["north", "south", "east"], rows)
    day_first = "%d/%m/%Y %H:%M"
    texts: dict[str, tuple[str, dict[str, Any]]] = {
        "two columns": (pair.to_csv(index=False), {}),
        "decimal commas": (
            pair.round(4).to_csv(index=False, sep=";", decimal=","),
            {"sep": ";", "decimal": ","},
        ),
        "spaces": (pair.round(4).to_csv(index=False, sep=" "), {"sep": r"\s+"}),
        "dates": (
            dated.round({"y": 2}).to_csv(index=False, date_format=day_first),
            {"parse_dates": ["x"], "date_format": day_first},
        ),
        "nine columns": (wide.to_csv(index=False), {}),
    }
    return {name: (text.encode(), options) for name, (text, options) in texts.items()}


def read_with_pandas(data: bytes, options: dict[str, Any]) -> pd.DataFrame:
    return pd.read_csv(io.BytesIO(data), **options)


def main() -> None:
    print(f"{'file':16}{'rows':>9}{'MB':>7}{'read_table ms':>15}{'pandas ms':>11}{'ratio':>7}")
    for rows in ROWS:
        for name, (data, options) in files(rows).items():
            np.testing.assert_allclose(
                read_table(data).column(1).values, read_with_pandas(data, options).iloc[:, 1]
            )
            ours, peer = (
                cpu_seconds(partial(read_table, data)),
                cpu_seconds(partial(read_with_pandas, data, options)),
            )
            size = f"{name:16}{rows:9,}{len(data) / 1e6:7.1f}"
            print(f"{size}{ours * 1e3:15.1f}{peer * 1e3:11.1f}{ours / peer:7.1f}")


if __name__ == "__main__":
    main()
