"""The optimiser's real steps, for views that show how units learn."""

from typing import NamedTuple

import numpy as np

from ..curves.units import Snapshot, Units, UnitValues
from ..data.dataset import Dataset
from ..families.units import AdaptiveFamily
from ..memory import FORGET, Memory
from ..settings import Settings

STARTS_AT_ONCE = 8


class Descent(NamedTuple):
    start: Snapshot
    end: Snapshot


def refine(
    sample: Dataset, family: AdaptiveFamily, units: Units, settings: Settings, steps: int = 50
) -> list[Snapshot]:
    """The given units with their best weights, then each of up to `steps` steps that lowered the SSE.

    Units keep their order and facing, so each can be followed. A sinusoid's phase is solved with its weight.
    Steps have no gradient: they take turns to jump to the best place between their neighbours.
    """
    snapshots = [family.place_units(sample, units.centres, units.widths, settings).to_snapshot()]
    for snapshot in family.trace_descent(sample, units, settings, steps):
        if snapshot.sse < snapshots[-1].sse:
            snapshots.append(snapshot)
    return snapshots


def random_units(
    sample: Dataset, family: AdaptiveFamily, count: int, settings: Settings, start: int = 0
) -> Units:
    """Random start number `start` of `settings.seed`: uniform centres, and widths near the cell's."""
    rng = np.random.default_rng([settings.seed, start])
    a, b = sample.domain
    centres, widths = np.sort(rng.uniform(a, b, count)), np.ones(count)
    if family.has_width:
        typical = (b - a) / count * (1.0 if family.shape.harmonic else 0.5)
        widths = np.maximum(typical * 3.0 ** rng.uniform(-1, 1, count), settings.width or 0.0)
    return Units(family.shape, sample.domain, centres, widths, bool(settings.intercept))


def local_minima(
    sample: Dataset,
    family: AdaptiveFamily,
    count: int,
    settings: Settings,
    starts: int,
    memory: Memory = FORGET,
    steps: int = 100,
) -> list[Descent]:
    """Where each of the first `starts` of `random_units` ends after up to `steps` steps, run in batches."""
    size = STARTS_AT_ONCE if count <= 10 else 2

    pairs = [
        pair
        for first in range(0, starts, size)
        for pair in memory.step(
            _descents, sample, family, count, settings, [*range(first, first + size)], steps
        )
    ]
    return [
        Descent(*(values.to_snapshot(family.shape, sample.domain) for values in pair))
        for pair in pairs[:starts]
    ]


def _descents(
    sample: Dataset, family: AdaptiveFamily, count: int, settings: Settings, starts: list[int], steps: int
) -> list[tuple[UnitValues, UnitValues]]:
    pairs = []
    for start in starts:
        units = random_units(sample, family, count, settings, start)
        first = family.place_units(sample, units.centres, units.widths, settings).to_snapshot()
        last = min(
            [first, *family.trace_descent(sample, units, settings, steps, best_only=True)],
            key=lambda snapshot: snapshot.sse,
        )
        pairs.append((UnitValues.from_snapshot(first), UnitValues.from_snapshot(last)))
    return pairs


def replay(
    sample: Dataset, family: AdaptiveFamily, count: int, settings: Settings, memory: Memory = FORGET
) -> list[Snapshot]:
    """How the search reached its answer, which is the last snapshot.

    For 1, 2, … units come the steps of the candidate that won at that count, then that count's answer. A
    candidate may have started afresh or with a unit replaced, so the SSE can rise where a unit is added.
    Steps are placed exactly, and have one snapshot per count.
    """
    return family.replay_search(sample, count, settings, memory)
