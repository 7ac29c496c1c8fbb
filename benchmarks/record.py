"""Loss and CPU time of the nonlinear fits, against those of release a54aed6 in record.csv.

python -m benchmarks.record [--groups SUBSTRING ...] [--cases] [--write]

A time is stored as a multiple of a fixed numpy workload that is timed in the same run, so that the record
carries over between machines.
"""

import argparse
import csv
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.stats import gmean
from threadpoolctl import threadpool_limits

import abf_core as abf

from .record_cases import RecordCase, generate_cases
from .timing import cpu_seconds

RECORD_PATH = Path(__file__).with_name("record.csv")
REPORTED_LOSS_RATIO = 1.05  # cases whose loss differs by more than this factor are counted


class Measurement(NamedTuple):
    loss: float
    relative_time: float


def run_calibration_workload() -> None:
    """Run small matrix products, solves and exponentials, as a fit does."""
    matrix = np.linspace(0, 1, 4000).reshape(200, 20)
    for _ in range(100):
        design = np.exp(-matrix)
        np.linalg.solve(design.T @ design + np.eye(20), design[0])


def measure_case(case: RecordCase) -> Measurement:
    """Return the case's loss, and the lower CPU time of two runs over that of the calibration workload."""
    fits = []
    seconds = cpu_seconds(lambda: fits.append(case.run_fit()), runs=2, budget=0)
    calibration_seconds = cpu_seconds(run_calibration_workload, runs=3, budget=0)
    return Measurement(max(fits[0].loss_value, case.loss_floor), seconds / calibration_seconds)


def write_record() -> None:
    with RECORD_PATH.open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["group", "name", *Measurement._fields])
        for case in generate_cases():
            loss, relative_time = measure_case(case)
            writer.writerow([case.group, case.name, f"{loss:.6g}", f"{relative_time:.4g}"])


def read_record() -> dict[tuple[str, str], Measurement]:
    with RECORD_PATH.open(newline="") as file:
        return {
            (row["group"], row["name"]): Measurement(float(row["loss"]), float(row["relative_time"]))
            for row in csv.DictReader(file)
        }


def compare_with_record(group_filters: list[str], print_cases: bool) -> None:
    """Print each group's speed-up in total CPU time, and the geometric mean of its loss over the record's."""
    record = read_record()
    pairs_by_group = defaultdict(list)
    for case in generate_cases():
        if not any(substring in case.group for substring in group_filters):
            continue
        recorded = record[case.group, case.name]
        measured = measure_case(case)
        pairs_by_group[case.group].append((measured, recorded))
        if print_cases:
            loss_ratio, time_ratio = np.divide(measured, recorded)
            print(f"{case.group:28}{case.name:52}loss {loss_ratio:9.3f}  speed-up {1 / time_ratio:6.1f}")
    print(f"{'group':28}{'cases':>6}{'speed-up':>10}{'loss':>8}{'worst':>8}{'better':>8}{'worse':>7}")
    for group, pairs in sorted(pairs_by_group.items()):
        (losses, times), (recorded_losses, recorded_times) = np.transpose(pairs, (1, 2, 0))
        ratios = losses / recorded_losses
        print(
            f"{group:28}{len(pairs):6}{recorded_times.sum() / times.sum():10.2f}{gmean(ratios):8.3f}"
            f"{ratios.max():8.2f}{np.sum(ratios < 1 / REPORTED_LOSS_RATIO):8}"
            f"{np.sum(ratios > REPORTED_LOSS_RATIO):7}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--groups", nargs="+", default=[""], help="run the groups that contain one of these")
    parser.add_argument("--cases", action="store_true", help="print each case too")
    parser.add_argument("--write", action="store_true", help="replace record.csv by this run")
    arguments = parser.parse_args()
    abf.prepare()
    with threadpool_limits(1):
        if arguments.write:
            write_record()
        else:
            compare_with_record(arguments.groups, arguments.cases)


if __name__ == "__main__":
    main()
