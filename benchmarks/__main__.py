"""`make bench` runs every benchmark, and `make bench ARGS="fixed browser"` some of them."""

import subprocess
import sys

ALL = (
    "fixed",
    "adaptive",
    "models",
    "true_start",
    "record",
    "losses",
    "surfaces",
    "density",
    "tables",
    "scaling",
    "callbacks",
    "marking",
    "browser",
    "load",
)

for name in sys.argv[1:] or ALL:
    print(f"\n== {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
