"""What the export panel offers of a density."""

from ....runtime.work import Pending
from ....state.density import DensityScene
from ..sharing.csv_files import against_x, csv_text, curve_points
from ..sharing.export import export_panel
from ..sharing.script import keywords, listed_points, repeatable
from .comparison import Merit, merits

POINTS_FILE = "points.csv"


def curve(scene: DensityScene) -> str:
    x, model = curve_points(scene), scene.model
    columns = [("pdf", model.pdf(x)), ("cdf", model.cdf(x))]
    return against_x(
        scene, x, [*columns, ("target", scene.truth.pdf(x) * model.mass)] if scene.truth else columns
    )


def points(scene: DensityScene) -> str:
    return against_x(scene, scene.points.x, [("pdf", scene.model.pdf(scene.points.x))])


def coefficients(scene: DensityScene) -> str:
    """Each weight, with the formula that it multiplies."""
    rows = (
        (*piece.domain, k, weight, term)
        for piece in scene.model.pieces
        for k, (weight, term) in enumerate(zip(piece.coefficients.tolist(), piece.terms(), strict=True))
    )
    return csv_text(["from", "to", "function", "weight", "formula"], rows)


def comparison(scene: DensityScene) -> str:
    figures, waiting = merits(scene)
    if waiting:
        raise Pending
    return csv_text(["estimate", *Merit._fields], [(name, *merit) for name, merit in figures.items()])


def script(scene: DensityScene) -> list[str]:
    spec, text = scene.spec, scene.target.text
    if text:
        truth = f"truth = abf.true_density({text!r}, {scene.domain})"
    else:
        truth = (
            f"truth = abf.true_density(abf.drawn_function({list(spec.drawn)}, "
            f"{scene.domain}), {scene.domain})"
        )
    if scene.projects:
        options = {"level": scene.level, "basis": spec.family} | scene.projection_options()
        return [truth, f"model = abf.project_density(truth, {keywords(options)})", "print(model.summary())"]
    lines = (
        [truth, f"x = truth.sample({spec.n}, seed={spec.seed})"]
        if repeatable(scene)
        else listed_points(scene, {"x": scene.points.x}, POINTS_FILE)
    )
    options = {"domain": scene.domain, "basis": spec.family, "level": spec.count} | scene.learning_options(
        scene.points.x
    )
    return [*lines, f"model = abf.fit_density(x, {keywords(options)})", "print(model.summary())"]


PANEL = export_panel(
    DensityScene,
    script,
    {"curve.csv": curve, "coefficients.csv": coefficients, POINTS_FILE: points, "comparison.csv": comparison},
)
