"""The density task's own controls: level, pieces, method and kernel bandwidth."""

from typing import Any

from markupsafe import Markup

from ...state.density import MAX_PAGE_LEVEL, MAX_PAGE_PIECES, DensityScene
from ...state.spec import Patch
from ..markup import checkbox, join, number, options, tag
from .base import Control, Track, heading, nearest, slider_control
from .basis import automatic, count_field, draw_family, family_track
from .sample import resample, resample_button, why_fixed

BANDWIDTHS = [0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 1, 1.4, 2, 3, 5]  # multiples of Silverman's
LEARNING = {"ml": "Maximum likelihood", "kde": "Kernel estimate, then KL"}
PROJECTING = {"l2": "Fourier series (L2)", "kl": "Least KL"}


def level_track(scene: DensityScene) -> Track:
    return Track("Level", range(MAX_PAGE_LEVEL + 1), scene.level, str(scene.level))


def level_value(scene: DensityScene) -> Markup:
    how = "default" if scene.projects else "plain fit, by BIC" if scene.spec.average else "by BIC"
    return join(automatic("count", scene.spec.count, how), count_field(level_track(scene)))


def choose_level(scene: DensityScene, level: Any) -> Patch:
    """A density keeps the pieces that BIC chose when the user takes over its level."""
    if scene.projects:
        return {"count": level}
    return {"count": level, "pieces": None if level is None and scene.pieces == "bic" else scene.pieces}


def pieces_track(scene: DensityScene) -> Track:
    pieces = len(scene.model.pieces)
    return Track(
        "Pieces", range(1, MAX_PAGE_PIECES + 1), min(pieces, MAX_PAGE_PIECES) - 1, str(pieces), first=1
    )


def pieces_value(scene: DensityScene) -> Markup:
    given = None if scene.spec.pieces == "bic" else scene.spec.pieces
    how = "by BIC" if scene.pieces == "bic" else "default"
    reset = "bic" if scene.spec.count is not None and not scene.projects else None
    return join(automatic("pieces", given, how, reset), tag("b", pieces_track(scene).shown))


def draw_method(scene: DensityScene) -> Markup:
    about = (
        "Learn from the sample by maximum likelihood, or by getting close in KL to its kernel estimate. "
        "Where the true density is known, approximate it directly: the Fourier series is closest in L2 but "
        "can go negative, and least KL cannot."
    )
    groups = (
        tag("optgroup", options(LEARNING, scene.method), label="Learn from the sample"),
        tag(
            "optgroup",
            options(PROJECTING, scene.method),
            label="Approximate the true density",
            disabled=scene.truth is None,
        ),
    )
    menu = tag("select", groups, id="method", data_control="method", aria_label="Method")
    scaled = scene.projects and tag(
        "div.heading", checkbox("Scale the target to integrate to 1", "normalise", scene.spec.normalise)
    )
    return join(heading("method", "Method", about, menu), scaled)


def bandwidth_track(scene: DensityScene) -> Track:
    share = scene.spec.bandwidth
    shown = f"{number(scene.kernel.bandwidth, 2)} ({share:g}×)"
    return Track(
        "Kernel bandwidth",
        BANDWIDTHS,
        nearest(BANDWIDTHS, share),
        shown,
        "no sample" if scene.projects else None,
    )


BASIS = Control("family", draw_family, family_track, DensityScene)
LEVEL = slider_control(
    "count",
    level_track,
    "How many basis functions the density may use: level k has k + 1 of them.",
    level_value,
    scene=DensityScene,
    actions={"count": choose_level},
)
RESAMPLE = Control(
    "spacing",
    lambda scene: resample_button(why_fixed(scene)),
    scene=DensityScene,
    actions={"resample": resample},
    fields=("seed",),
)
PIECES = slider_control(
    "pieces",
    pieces_track,
    "Cuts the domain into intervals, each with its own series. The cuts are learned. Level 0 "
    "in pieces is a histogram.",
    pieces_value,
    scene=DensityScene,
)
METHOD = Control("method", draw_method, scene=DensityScene)
BANDWIDTH = slider_control(
    "bandwidth",
    bandwidth_track,
    "The width of the bump that the kernel estimate puts on each point, and its multiple of Silverman's "
    "rule of thumb. It changes the MoTBF only when the method goes by way of the kernel estimate.",
    scene=DensityScene,
)
