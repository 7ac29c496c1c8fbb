"""What ten times the rows cost in time and memory, and the whole process's memory on a million."""

import subprocess
import sys
from collections.abc import Callable
from functools import partial

from threadpoolctl import threadpool_limits

import abf_core as abf
from abf_core.arrays import Array

from .fixed import FIXED, points
from .timing import cpu_seconds, peak_megabytes

MILLION = """
import resource, sys, numpy as np, abf_core as abf
x = np.random.default_rng().random(1_000_000)
for family in sys.argv[1:]:
    abf.fit(x, np.sin(9 * x), family, 50).predict(x)
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000)
"""


def jobs(n: int, x: Array, y: Array) -> dict[str, Callable[[], object]]:
    x, y = x[:: len(x) // n], y[:: len(y) // n]
    text = "\n".join(f"{a},{b}" for a, b in zip(x, y, strict=True)).encode()
    fits = {
        name: partial(abf.fit, x, y, name, 7 if kind.adaptive else 50) for name, kind in abf.FAMILIES.items()
    }
    return {
        "read_table": partial(abf.read_table, text),
        **fits,
        "fit_density": partial(abf.fit_density, y),
        "fit_conditional": partial(abf.fit_conditional, y, x),
    }


def main() -> None:
    data = points(200_000)
    small, large = jobs(20_000, *data), jobs(200_000, *data)
    print(f"{'20,000 to 200,000 rows':24}{'ms':>9}{'time ×':>9}{'MB':>9}{'memory ×':>10}")
    for name in small:
        times = [cpu_seconds(job[name]) for job in (small, large)]
        peaks = [peak_megabytes(job[name]) for job in (small, large)]
        growth = f"{times[1] / times[0]:9.1f}{peaks[1]:9.1f}{peaks[1] / peaks[0]:10.1f}"
        print(f"{name:24}{times[1] * 1e3:9.0f}{growth}")
    peak = subprocess.run([sys.executable, "-c", MILLION, *FIXED], capture_output=True, text=True, check=True)
    print(
        f"\nA million rows, 50 functions of each fixed family: the process peaks at {peak.stdout.strip()} MB"
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
