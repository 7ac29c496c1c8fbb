"""The side bar, in order."""

from . import basis, density, own, penalty, sample, surface, target, units
from .base import Group

GROUPS = (
    Group(
        "target-group",
        (target.TARGET, surface.TARGET, target.EXPRESSION, surface.EXPRESSION, surface.DIMENSION),
    ),
    Group(
        "basis-group",
        (
            *(basis.FAMILY, density.BASIS, basis.SURFACE_FAMILY, own.MODEL, own.OWN_SHAPE),
            *(basis.COUNT, density.LEVEL, basis.WIDTH, density.PIECES, units.UNITS),
        ),
    ),
    Group(
        "fit-group",
        (basis.LAYERS, basis.KNOTS, penalty.PENALTY, basis.INTERCEPT, density.METHOD, density.BANDWIDTH),
        "How is it fitted?",
    ),
    Group(
        "sample-group",
        (sample.DOMAIN, sample.SIZE, sample.NOISE, sample.SPACING, density.RESAMPLE, surface.RESAMPLE),
        "Which points does it see?",
    ),
)
CONTROLS = [control for group in GROUPS for control in group.controls]
