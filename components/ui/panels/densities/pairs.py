"""The pairs of a child and its parent that the conditional view learns from."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from abf_core.density import CONDITIONAL_TARGETS, Conditional, ConditionalTarget
from abf_core.density.conditional.fitting import Pairs, as_pairs, learn_conditional
from abf_core.errors import InputError
from abf_core.tables import Column

from ....state.density import PARENT, DensityScene, DensitySpec
from ....state.options import Choice, Text, Whole
from ....state.spec import OWN_TABLE, Patch
from ...controls.target import choose

SIZES = (50, 100, 200, 500, 1000, 2000, 5000)
EXAMPLES = ("faithful", *CONDITIONAL_TARGETS)

EXAMPLE = Text("conditional.source", "Data")
SIZE = Whole("conditional.size", "Points", default=3, low=0, high=len(SIZES) - 1)
FIT = Choice("conditional.fit", "Show", {"best": "Plain fit, in intervals", "average": "Smooth average"})


@dataclass(frozen=True)
class PairSource:
    """The child is the variable of `scene`'s main plot, and the parent another column of its table."""

    scene: DensityScene
    child: Column
    parent: Column

    @property
    def truth(self) -> ConditionalTarget | None:
        return CONDITIONAL_TARGETS.get(self.scene.spec.target)

    @property
    def pairs(self) -> Pairs:
        return self.scene.keep(("pairs", self.parent.name), self._pairs, lambda pairs: 80 * pairs.child.n)

    def model(self, average: bool) -> Conditional:
        return learn_conditional(self.pairs, self.scene.memory, basis=self.scene.spec.family, average=average)

    def _pairs(self) -> Pairs:
        """The main plot's rows, as far as they have a parent."""
        points = self.scene.points
        rows = points.rows[points.origins[points.origins >= 0]]
        rows = rows[np.isfinite(self.parent.values[rows])]
        if not len(rows):
            raise InputError(
                f'No row has both "{self.child.name}" and "{self.parent.name}". Choose another parent.'
            )
        parent_domain = self.truth.parent_domain if self.truth else None
        return as_pairs(self.child.values[rows], self.parent.values[rows], self.scene.domain, parent_domain)


def pair_source(scene: DensityScene) -> PairSource:
    """The target's own pairs or, if the link names others or the target has no parent, an example's."""
    named = EXAMPLE.of(scene.spec)
    if (named in EXAMPLES and named != scene.spec.target) or not scene.parents:
        size = SIZES[SIZE.of(scene.spec)]
        example = {"target": named if named in EXAMPLES else EXAMPLES[0], "n": size, "seed": scene.spec.seed}
        scene = DensityScene(DensitySpec.of({"family": scene.spec.family, **example}), scene.work)
    table = scene.target.table
    assert table is not None
    return PairSource(scene, table.column(scene.target.columns[0]), table.column(scene.parent))


def choose_source(scene: DensityScene, name: Any) -> Patch:
    """Make an example the target, so that the main plot shows its child."""
    cleared: Patch = dict.fromkeys((EXAMPLE.name, SIZE.name, PARENT.name))
    if name == OWN_TABLE:
        return cleared
    size = SIZES[SIZE.of(scene.spec)]
    kept = scene.spec.target in CONDITIONAL_TARGETS or name not in CONDITIONAL_TARGETS
    return choose(scene, name) | cleared | ({} if kept else {"n": size})


def opening(scene: DensityScene) -> Patch:
    """A built-in target without a parent gives way to one that has one. The user's own never does."""
    built_in = scene.spec.target in scene.target_labels()
    switched = choose_source(scene, EXAMPLES[0]) if built_in and not scene.parents else {}
    return switched | {FIT.name: "average"}
