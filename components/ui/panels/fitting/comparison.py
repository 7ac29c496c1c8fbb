"""Every family at one parameter budget or at its own best size, ranked."""

import math
from functools import cache, partial
from typing import Any

from markupsafe import Markup

from abf_core.errors import InputError
from abf_core.families.laws import LAWS
from abf_core.regression.selection import Score

from ....state.fit_spec import MAX_BUDGET
from ....state.fitting import MOST_VALIDATED, FitScene
from ....state.spec import Patch
from ... import theme
from ...markup import button, decimal, flag, join, number, percent, tag
from ..base import Panel, View
from ..ranking import idle_row, meter, ranking, ranking_row, shares, toggle_pin, waiting_row
from .rivals import (
    LAW_ROWS,
    LEADERS,
    ROWS,
    SORT,
    Rival,
    criterion,
    leaders,
    listed,
    rivals_of,
    sort_of,
    standings,
    unfolded,
    usual_sort,
)


def _columns(scene: FitScene) -> dict[str, str]:
    titles = {
        "family": "Family",
        "parameters": "Par.",
        "sse": scene.loss.symbol,
        "error": "Wrong" if scene.spec.classifies else "New",
    }
    return titles | ({"bic": "ΔBIC"} if scene.loss.has_likelihood else {})


def draw(scene: FitScene) -> View:
    rivals, waiting = rivals_of(scene, folded=not unfolded(scene))
    by = criterion(scene, rivals)
    order = standings(scene, rivals, by)
    gaps = _bic_gaps(order if by == "bic" else standings(scene, rivals, "bic"))
    bars = dict(zip(rivals, _bars(by, rivals, gaps), strict=True))
    sort = sort_of(scene)
    families, shown = scene.contenders, listed(scene, rivals)
    visible = set(families) if unfolded(scene) else leaders(scene, order)
    if sort in ("family", "parameters"):
        order.sort(key=lambda row: families[row[1].family].label if sort == "family" else row[1].n_params)
    absent = [name for name in waiting if name not in rivals]
    early = bool(waiting if by == "error" else absent)
    rows = [
        _row(
            scene,
            None if early else rank,
            rivals[score.family],
            gaps,
            by,
            bars[score.family],
            early,
            score.family not in visible,
        )
        for rank, score in order
        if score.family in shown
    ]
    rows += _rows_without_figures(scene, rivals, absent)
    heads = {name: _heading(name, title, usual_sort(scene)) for name, title in _columns(scene).items()}
    table = ranking(
        ("#", *heads.values(), "Pin" if scene.has_pins else tag("span.unseen", "Pin")),
        rows,
        heads[by if sort == "bic" else sort],
    )
    remarks = tag(
        "p.remark",
        unfolded(scene) and _about_laws(scene, rivals, absent),
        " ".join(_remarks(scene, rivals, by, absent)),
    )
    return View(join(_budget(scene), table, _fold(scene, len(shown)), remarks), more=bool(waiting))


def _fold(scene: FitScene, rows: int) -> Markup:
    if unfolded(scene):
        fewer = dict.fromkeys(
            [ROWS.name, LAW_ROWS.name, *[SORT.name] * (sort_of(scene) in ("family", "parameters"))]
        )
        return button(
            "Show only the leaders ▴", "set", fewer, ".fold", id="fold-ranking", aria_expanded="true"
        )
    return button(f"Show all {rows} ▾", ROWS.name, "all", ".fold", id="fold-ranking", aria_expanded="false")


def _rows_without_figures(scene: FitScene, rivals: dict[str, Rival], absent: list[str]) -> list[Markup]:
    spec, families = scene.spec, scene.contenders
    titles = {
        "laws" if name in LAWS else name: "Laws" if name in LAWS else families[name].label for name in absent
    }
    rows = [
        waiting_row(title, theme.colour_of(name), name, len(_columns(scene)))
        for name, title in list(titles.items())[: None if unfolded(scene) else LEADERS]
    ]
    models = (name for name, family in spec.own_families.items() if family.is_model)
    grids = (name for name, family in families.items() if family.least_count > 1)
    for name in dict.fromkeys([*spec.pins, *models, *(grids if unfolded(scene) else ())]):
        if name not in rivals and name not in absent:
            why = "undefined here" if families[name].is_model else "over the budget"
            if (least := families[name].least_count) > 1:
                why = f"needs {families[name].n_params(least, spec.intercept):,} parameters"
            rows.append(
                idle_row(
                    families[name].label,
                    theme.colour_of(name),
                    name,
                    len(_columns(scene)),
                    why,
                    name in spec.pins,
                )
            )
    return rows


def _about_laws(scene: FitScene, rivals: dict[str, Rival], absent: list[str]) -> Markup | None:
    if scene.budget is not None or LAWS.keys() & absent or not LAWS.keys() <= scene.contenders.keys():
        return None
    count, other = len(LAWS.keys() & rivals.keys()), "leading" if LAW_ROWS.of(scene.spec) == "all" else "all"
    rest = "; the others are undefined at some point" * (count < len(LAWS))
    switch = button(
        f"Show {LAW_ROWS.labels[other]}",
        LAW_ROWS.name,
        "all" if other == "all" else None,
        ".link",
        id="law-rows",
    )
    return join(f"{count} of {len(LAWS)} laws are ranked{rest}. ", switch, " ")


def _budget(scene: FitScene) -> Markup:
    budget, no_bic = (
        scene.budget,
        None if scene.loss.has_likelihood else "This loss has no BIC to choose a size by",
    )
    tabs = (
        button(
            "One budget",
            "budget",
            scene.spec.budget if budget else scene.n_params if scene.shows_model else None,
            id="one-budget",
            aria_pressed=flag(bool(budget)),
        ),
        button(
            "Best size",
            "budget",
            "best",
            id="best-size",
            aria_pressed=flag(budget is None),
            disabled=bool(no_bic),
            title=no_bic,
        ),
    )
    if budget is None:
        detail = tag("span", "each at its lowest BIC")
    else:
        limits = {"min": 1, "max": MAX_BUDGET, "aria_label": "Budget in parameters"}
        field = tag("input.count", type="number", id="budget", data_control="budget", value=budget, **limits)
        follow = button("follow Count", "budget", None, ".link", id="follow-count", data_then="budget")
        detail = join(field, "parameters", scene.spec.budget and not scene.shows_model and follow)
    return tag("div.lead", tag("div.tabs", tabs, role="group", aria_label="Rank the families at"), detail)


@cache
def _heading(name: str, title: str, usual: str) -> Markup:
    value = None if name == usual else name
    return button(title, SORT.name, value, ".sort", id=f"sort-{name}", title=f"Sort by {SORT.labels[name]}")


def _bic_gaps(by_bic: list[tuple[int | None, Score]]) -> dict[str, float]:
    """Of the fits that BIC ranks. Those that tie for first place have none."""
    lowest = min((score.criterion() for _, score in by_bic), default=0.0)
    return {score.family: 0 if rank == 1 else score.criterion() - lowest for rank, score in by_bic if rank}


def _bars(by: str, rivals: dict[str, Rival], gaps: dict[str, float]) -> list[float]:
    if by == "bic":
        return shares([gaps.get(name) for name in rivals])
    values = (rival.score.loss if by == "sse" else rival.error for rival in rivals.values())
    return shares([math.log10(value) if value else None for value in values], margin=0.1)


def _row(
    scene: FitScene,
    rank: int | None,
    rival: Rival,
    gaps: dict[str, float],
    by: str,
    bar: float,
    early: bool,
    folded: bool,
) -> Markup:
    score = rival.score
    family, colour, gap = (
        scene.contenders[score.family],
        theme.colour_of(score.family),
        gaps.get(score.family),
    )
    if score.wild:
        verdict: Any = tag("abbr.wild", "wild", title="It runs wild between the points, so it is not ranked")
    elif gap is None:
        verdict = "–"
    else:
        verdict = "best" if gap == 0 and not early else decimal(gap, 0 if gap >= 100 else 1)
    cells = {
        "parameters": join(rival.falling and tag("abbr", "↘", title="BIC is still falling"), score.n_params),
        "sse": "exact" if score.exact else _brief(score.loss),
        "error": "…"
        if rival.error is None
        else percent(rival.error)
        if scene.spec.classifies
        else _brief(rival.error),
        "bic": verdict,
    }
    if not scene.loss.has_likelihood:
        del cells["bic"]
        cells["sse"] = verdict if score.wild else cells["sse"]
    if not score.wild:
        cells[by] = join(cells[by], meter(bar, colour))
    looks = {
        "provisional": not rival.settled,
        "resized": family is scene.family and (score.count != scene.count or scene.is_by_hand),
        "folded": folded,
    }
    return ranking_row(scene, family.name, rank, family.label, colour, "rival", list(cells.values()), **looks)


def _brief(value: float) -> str:
    """In at most seven characters."""
    if 1e5 <= value < math.inf:
        return f"{value:.2e}".replace("e+0", "e").replace("e+", "e")
    return number(value, 3 if value >= 1e-3 else 2)


def _remarks(scene: FitScene, rivals: dict[str, Rival], by: str, absent: list[str]) -> list[str]:
    scores, remarks = [rival.score for rival in rivals.values()], []
    if not all(rival.settled for rival in rivals.values()):
        remarks.append("Rows in italics are provisional.")
    if any(rival.falling for rival in rivals.values()):
        remarks.append("↘ BIC is still falling at the largest size searched.")
    if any(score.wild for score in scores):
        remarks.append("A wild fit strays far from the data between the points, and is not ranked.")
    if any(score.oversized for score in scores) and not (scene.spec.classifies and by == "error"):
        instead = "" if by != "error" else ", so the order is by the error on new points"
        remarks.append(f"BIC cannot rank fits with more parameters than half the points{instead}.")
    elif scene.spec.classifies and by == "error":
        remarks.append("The order is by the share of new points that a fit gets wrong.")
    elif not scene.loss.has_likelihood:
        remarks.append("This loss has no BIC, so the order is by the error itself.")
    elif scene.target.function is not None and not (scene.spec.noise or scene.spec.classifies):
        remarks.append("With no noise, BIC is only a size penalty on the error.")
    if not scene.knows_truth and scene.sample.n > MOST_VALIDATED:
        remarks.append(f"New is cross-validated on {MOST_VALIDATED:,} of the points.")
    if left_out := len(scene.families.keys() - rivals.keys() - set(absent)):
        remarks.append(f"{left_out} of the families cannot fit so small a budget.")
    return remarks


def choose_rival(scene: FitScene, name: Any) -> Patch:
    """The count is worked out afresh, as the row that was clicked may be from before the last change."""
    family = scene.get_family(name)
    count = scene.at_effort(family, partial(scene.rival_count, family)).value
    if not count:
        raise InputError(f"The budget is too small for {family.label}.")
    choice: Patch = {"budget": min(scene.budget, MAX_BUDGET) if scene.budget else "best"}
    if not scene.has_one_size(family):
        choice |= {"count": count, "uncut_count": None}
    return choice if family is scene.family else choice | {"family": name, "width": None}


PANEL = Panel(
    "comparison",
    "Which basis spends it best?",
    "Every family gets the same budget of parameters, at first that of the model on screen, or else its own "
    "best size, at which the laws compete too. After the parameters comes the loss. New is the RMSE on new "
    "points: the true one for a formula, cross-validated for a table, where a robust loss takes the mean "
    "absolute error. For two classes it is the share that is wrong. ΔBIC is the distance from the best BIC: "
    "above 10 is strong evidence. Click a heading to sort by it, and a row to select it, or pin it onto the "
    "main plot. Blue families are local, green ones global, red to orange ones adaptive, and purple ones "
    "are laws or your own.",
    draw,
    scene=FitScene,
    options=(SORT, LAW_ROWS, ROWS),
    place="side",
    saves_plots=False,
    actions={"pin": toggle_pin, "rival": choose_rival},
)
