"""The figures of merit above the main plot of a fit."""

import math
from functools import cache, partial

from markupsafe import Markup

from abf_core.losses import LOSSES
from abf_core.regression.result import Fit

from ....state.fitting import MOST_VALIDATED, NEW_POINTS, FitScene
from ....state.function import FunctionScene
from ....state.surface_spec import is_labelled
from ...markup import decimal, explain, join, number, options, percent, tag
from ..widgets import reading
from .extrapolation import beyond

QUICK_CELLS = 20_000  # points × functions of a fit that is cross-validated at once


def _validated(scene: FitScene) -> float | None:
    """Five more fits would hold up the plot, so unless they are tiny they wait until it settles."""
    if scene.is_by_hand:
        return math.nan
    error = partial(scene.new_point_error, scene.family, scene.count, scene.settings)
    if (
        not (scene.family.adaptive or scene.shows_model)
        and scene.sample.n * scene.count <= QUICK_CELLS
        and scene.settings.is_plain
    ):
        return error()
    return scene.work.settled_or(error, lambda: None).value


def readings(scene: FitScene, model: Fit) -> Markup:
    if scene.spec.classifies:
        return join(_loss(scene, model), _accuracies(scene, model), _size_and_bic(model))
    if not scene.knows_truth:
        new = _validated(scene)
        how = f"estimated by five-fold cross-validation, on up to {MOST_VALIDATED:,} of the points."
        worst = reading(
            "r-squared",
            "R²",
            decimal(model.r_squared, 4),
            "The share of y's variance that the fit explains. Real data have no true curve to "
            "measure a maximum error against.",
        )
    else:
        largest, typical = scene.true_errors(model)
        new, how = scene.with_noise(typical), "the distance from the true target, and the noise."
        worst = reading(
            "max-error",
            "Max error",
            number(largest),
            "The largest gap between the fit and the true target, on many new points. It sees what "
            "happens between the points.",
        )
    is_absolute = not scene.knows_truth and model.loss.error_name == "mae"
    error_label = "mean absolute error" if is_absolute else "RMSE"
    return join(
        _loss(scene, model),
        model.sample.function is None
        and reading(
            "rmse",
            "RMSE",
            number(model.rmse),
            "The root of the mean squared error: a typical residual, in the units of y.",
        ),
        reading(
            "new-error",
            "New points",
            "…" if new is None else number(new),
            f"The {error_label} to expect on points that the fit has not seen: {how}",
        ),
        model.sample.function is None and worst,
        isinstance(scene, FunctionScene) and _beyond(scene),
        _size_and_bic(model),
    )


def _accuracies(scene: FitScene, model: Fit) -> Markup:
    wrong = scene.error_of(model) if scene.knows_truth else _validated(scene)
    how = (
        f"{NEW_POINTS:,} new points" if scene.knows_truth else "points held out by five-fold cross-validation"
    )
    return join(
        reading(
            "accuracy",
            "Accuracy",
            percent(model.accuracy),
            "The share of the fitted points that get their own class.",
        ),
        reading(
            "new-error",
            "Held-out accuracy",
            "…" if wrong is None else percent(1 - wrong),
            f"The share that is right of {how}, which the fit has not seen.",
        ),
    )


def _size_and_bic(model: Fit) -> Markup:
    effective = model.settings.penalty and f"{model.effective_params:.1f} effective"
    return join(
        reading(
            "parameters",
            "Parameters",
            model.n_params,
            "Every learned number: weights, and an adaptive unit's centre and width.",
            effective,
        ),
        model.has_likelihood
        and reading(
            "bic",
            "BIC",
            decimal(model.bic),
            "The Bayesian information criterion, -2 ln L + (parameters + 1) ln n. Lower is better: a "
            "parameter must earn its place.",
            not model.rankable and "not ranked",
        ),
    )


def _loss(scene: FitScene, model: Fit) -> Markup:
    """Its name is the menu of losses."""
    weighted, spare = model.sample.weights is not None, model.sample.n - model.effective_params
    per_freedom = (
        weighted and model.loss.name == "squared" and spare > 0 and f"{number(model.sse / spare, 2)} per d.f."
    )
    figure = tag(
        "span", tag("b", number(model.loss_value), id="sse"), per_freedom and tag("small", per_freedom)
    )
    return tag("div.reading", _loss_menu(model.loss.name, weighted, is_labelled(scene.spec.target)), figure)


@cache
def _loss_menu(name: str, weighted: bool, only: bool) -> Markup:
    labels = {loss.name: loss.label for loss in LOSSES.values() if loss.name == name or not only} | (
        {"squared": "χ²"} if weighted else {}
    )
    about = f"The loss that every fit minimises; choose another from its menu. {LOSSES[name].about}"
    if weighted:
        about += " Each error is divided by its σ, so χ² is about 1 per degree of freedom if all is well."
    menu = tag("select.name", options(labels, name), id="loss", data_control="loss", aria_label="Loss")
    return tag("span.name", menu, explain("sse", labels[name], about))


def _beyond(scene: FunctionScene) -> Markup | None:
    about = "The RMSE on the points outside the fitted interval, which the fit has not seen."
    return reading("beyond", "Beyond", number(found.rmse), about) if (found := beyond(scene)) else None
