"""What the export panel offers of a fitted curve."""

from dataclasses import asdict
from typing import Any

import numpy as np

from abf_core.families.base import Family
from abf_core.settings import PENALTIES, Settings

from ....runtime.work import Pending
from ....state.fitting import FitScene
from ....state.function import FunctionScene
from ....state.own_families import YOUR_OWN
from ..sharing.csv_files import against_x, cells, csv_text, curve_points
from ..sharing.export import export_panel
from ..sharing.script import keywords, listed_points, repeatable
from .rivals import criterion, rivals_of, standings

POINTS_FILE = "residuals.csv"


def curve(scene: FunctionScene) -> str:
    x = curve_points(scene)
    columns, truth = [("fit", scene.model.predict(x))], scene.true_curve(x)
    return against_x(scene, x, columns if truth is None else [*columns, ("target", truth)])


def points(scene: FunctionScene) -> str:
    x, y = scene.points.x, scene.points.y
    name, fitted = scene.target.columns[1] if scene.target.columns else "y", scene.model.predict(x)
    sigma = [] if scene.points.sigma is None else [("sigma", scene.points.sigma)]
    return against_x(scene, x, [(name, y), *sigma, ("fit", fitted), ("residual", y - fitted)])


def coefficients(scene: FunctionScene) -> str:
    """Each weight, with the formula that it multiplies."""
    columns, labels = scene.model.curve.columns(), scene.model.curve.labels()
    if scene.model.x_origin:
        columns = {name: np.append(values, scene.model.x_origin) for name, values in columns.items()}
        labels = [*labels, "x_origin"]
    return csv_text(
        ["function", *columns, "formula"],
        zip(range(len(labels)), *map(cells, columns.values()), labels, strict=True),
    )


def parameters(scene: FitScene) -> str:
    model = scene.model
    numbers = (cells(np.array(list(column.values()))) for column in (model.parameters, model.standard_errors))
    rows = list(zip(model.parameters, *numbers, model.uncertainty.estimates.meanings, strict=True))
    if model.x_origin:
        rows.append(("x_origin", *cells(np.array([model.x_origin, 0.0])), "subtract it from x first"))
    return csv_text(["parameter", "value", "standard_error", "meaning"], rows)


def comparison(scene: FitScene) -> str:
    rivals, waiting = rivals_of(scene)
    if waiting:
        raise Pending
    rows = (
        (rank, s.family, s.count, s.n_params, s.loss, s.bic, s.aic, rivals[s.family].error)
        for rank, s in standings(scene, rivals, criterion(scene, rivals))
    )
    loss = "sse" if scene.spec.loss == "squared" else f"{scene.spec.loss}_loss"
    new = f"new_point_{'rmse' if scene.knows_truth else scene.loss.error_name}"
    new = "new_points_wrong" if scene.spec.classifies else new
    return csv_text(["rank", "family", "count", "parameters", loss, "bic", "aic", new], rows)


def script(scene: FunctionScene) -> list[str]:
    spec = scene.spec
    if scene.sample.function and repeatable(scene) and not spec.log_y:
        return _approximation(scene)
    if repeatable(scene) and not spec.classifies:
        sampling = keywords({"spacing": spec.spacing, "noise": spec.noise, "seed": spec.seed})
        lines = [
            f"target = abf.parse({scene.target.text!r})",
            f"points = abf.sample_target(target, {scene.domain}, {spec.n}, {sampling})",
            "x, y = points.x, points.y",
        ]
    else:
        sigma = {} if scene.points.sigma is None else {"sigma": scene.points.sigma}
        lines = listed_points(scene, {"x": scene.points.x, "y": scene.points.y} | sigma, POINTS_FILE)
    weighted = scene.points.sigma is not None
    if spec.within:
        lines += _restriction(*spec.within, ["x", "y", "sigma"][: 2 + weighted])
    weighting = "weights=[1 / s**2 for s in sigma], " * weighted + "log_y=True, " * spec.log_y
    own, shared = (
        {"domain": scene.sample.domain} | part for part in (own_options(scene), shared_options(scene))
    )
    also = f"also=[{', '.join(map(_source, spec.own_families.values()))}], " * bool(spec.own_families)
    return [
        *lines,
        f"model = abf.fit_model(x, y, {_source(scene.family)}, {weighting}loss={spec.loss!r})"
        if scene.shows_model
        else f"model = abf.fit(x, y, {_source(scene.family)}, {scene.count}, {weighting}{keywords(own)})",
        *["# These are the best units that the search finds, not those placed by hand."] * scene.is_by_hand,
        "print(model.summary())",
        f"for rival in abf.compare(x, y, {also}{weighting}{keywords(shared)}):",
        "    print(rival)",
    ]


def _approximation(scene: FunctionScene) -> list[str]:
    """For a fit to the whole interval."""
    arguments = f"{scene.target.text!r}, {scene.sample.domain}, {_source(scene.family)}, {scene.count}"
    return [
        f"model = abf.approximate({arguments}, {keywords(own_options(scene))})",
        "print(model.summary())",
    ]


def own_options(scene: FitScene) -> dict[str, Any]:
    """Of `fit`."""
    plain, layers = asdict(Settings()), {"layers": scene.family.layers} if scene.family.layers > 1 else {}
    return {name: value for name, value in asdict(scene.settings).items() if value != plain[name]} | layers


def shared_options(scene: FitScene) -> dict[str, Any]:
    """Of `compare`."""
    spec, plain = scene.spec, asdict(Settings())
    return {
        "budget": scene.budget,
        "intercept": spec.intercept,
        "loss": None if spec.loss == plain["loss"] else spec.loss,
        **{name: getattr(spec.shared_settings, name) or None for name in PENALTIES},
        "decay": spec.decay if spec.decay and spec.loss == plain["loss"] else None,
        "layers": spec.layers if spec.layers > 1 else None,
        "effort": None if spec.effort == plain["effort"] else spec.effort,
    }


def _restriction(a: float, b: float, columns: list[str]) -> list[str]:
    return [
        f"rows = [k for k in range(len(x)) if {a!r} <= x[k] <= {b!r}]",
        *(f"{name} = [{name}[k] for k in rows]" for name in columns),
    ]


def _source(family: Family) -> str:
    """Python for a family, as the library takes it."""
    if family.group != YOUR_OWN:
        return repr(family.name)
    if family.is_model:
        return repr(family.formula)
    return f"abf.unit_family({family.formula!r}, adaptive={family.adaptive})"


PANEL = export_panel(
    FunctionScene,
    script,
    {
        "curve.csv": curve,
        "coefficients.csv": coefficients,
        "parameters.csv": parameters,
        POINTS_FILE: points,
        "comparison.csv": comparison,
    },
)
