"""The families' figures in the comparison, and the orders in which they can stand."""

from functools import partial
from typing import NamedTuple

from abf_core.families.base import Family
from abf_core.families.laws import LAWS
from abf_core.regression.selection import Score, ranked
from abf_core.regression.sizing import highest_count
from abf_core.settings import Settings

from ....runtime.work import Backlog
from ....state.fitting import FitScene
from ....state.options import Choice

SORT = Choice(
    "comparison.sort",
    "Sort by",
    {
        "bic": "the distance from the best BIC",
        "error": "the error on new points",
        "sse": "the loss",
        "parameters": "parameters",
        "family": "name",
    },
)
LAW_ROWS = Choice("comparison.laws", "Laws", {"leading": "the leading laws", "all": "all laws"})
ROWS = Choice("comparison.rows", "Rows", {"leading": "the leaders", "all": "all"})
LEADING_LAWS = LEADERS = 3


class Rival(NamedTuple):
    score: Score
    falling: bool  # its best size is at the end of the search
    settled: bool = True
    error: float | None = None  # on new points, once it is known


def rivals_of(
    scene: FitScene, errors: bool = True, folded: bool = False
) -> tuple[dict[str, Rival], list[str]]:
    """The rivals that are ready, and the names of the families of which a figure is still to come.

    Only those that are `listed` get their error on new points, and in a `folded` ranking only the
    `leaders`, unless that error decides the order.
    """
    rivals, waiting = {}, Backlog()
    for name, family in scene.contenders.items():
        with waiting.attempt(name):
            rival, settled = scene.at_effort(family, partial(_entered, scene, family))
            if rival:
                rivals[name] = rival._replace(settled=settled)
    wanted = list(rivals) if (by := criterion(scene, rivals)) == "error" else listed(scene, rivals)
    if folded and errors and by != "error":
        visible = leaders(scene, standings(scene, rivals, by))
        wanted = [name for name in wanted if name in visible]
    for name in wanted if errors else ():  # second, as cross-validation takes longer
        family, rival = scene.contenders[name], rivals[name]
        with waiting.attempt(name):
            error, settled = scene.at_effort(
                family, partial(scene.new_point_error, family, rival.score.count)
            )
            rivals[name] = rival._replace(error=error, settled=rival.settled and settled)
    return rivals, waiting


def _entered(scene: FitScene, family: Family, settings: Settings) -> Rival | None:
    if scene.has_one_size(family):
        scores = scene.scores_by_size(family, settings)
        return Rival(scores[0], False) if scores else None
    if scene.budget is None and family.least_count > highest_count(family):
        return None
    if scene.budget is None:
        return Rival(*scene.best_size(family, settings))
    count = scene.count_within(family, scene.budget)
    return Rival(scene.scores(family, settings, [count])[0], False) if count else None


def listed(scene: FitScene, rivals: dict[str, Rival]) -> list[str]:
    """The rivals that have a row: of the laws only the leading ones, and any that the user has chosen."""
    spec = scene.spec
    if LAW_ROWS.of(spec) == "all" or not LAWS.keys() & rivals.keys():
        return list(rivals)
    laws = [
        score.family
        for _, score in standings(scene, rivals, criterion(scene, rivals))
        if score.family in LAWS
    ]
    hidden = set(laws[LEADING_LAWS:]) - {spec.family, *spec.pins, *spec.own_families}
    return [name for name in rivals if name not in hidden]


def unfolded(scene: FitScene) -> bool:
    spec = scene.spec
    return "all" in (ROWS.of(spec), LAW_ROWS.of(spec)) or SORT.of(spec) in ("family", "parameters")


def leaders(scene: FitScene, order: list[tuple[int | None, Score]]) -> set[str]:
    """The rows of a folded ranking: the first few, the best of each group, and those that the user chose."""
    spec, names = scene.spec, [score.family for _, score in order]
    best_of_groups = {scene.contenders[name].group: name for name in reversed(names)}
    return {*names[:LEADERS], *best_of_groups.values(), spec.family, *spec.pins, *spec.own_families}


def usual_sort(scene: FitScene) -> str:
    """Any large enough fit may separate two classes, and BIC then only counts its parameters."""
    return "error" if scene.spec.classifies else "bic"


def sort_of(scene: FitScene) -> str:
    return SORT.of(scene.spec) if SORT.name in scene.spec.options else usual_sort(scene)


def criterion(scene: FitScene, rivals: dict[str, Rival]) -> str:
    """What the ranks go by: the column that is sorted, or else BIC wherever it can rank anything."""
    chosen = sort_of(scene)
    if chosen in ("error", "sse"):
        return chosen
    if not scene.loss.has_likelihood:
        return "sse"
    return "bic" if any(rival.score.rankable for rival in rivals.values()) else "error"


def standings(scene: FitScene, rivals: dict[str, Rival], by: str) -> list[tuple[int | None, Score]]:
    """Best first by "bic", "error" or "sse", which stands for any loss. Exact fits count as equal."""
    scores, floor = [rival.score for rival in rivals.values()], scene.sample.exact_sse
    if by == "bic":
        return ranked(scores, one_budget=scene.budget is not None)
    if by == "sse":
        exact = max((score.loss for score in scores if score.exact), default=0.0)
        return ranked(scores, {score.family: max(score.loss, exact) for score in scores})
    least = (floor / scene.sample.mass) ** 0.5
    known = {name: max(rival.error, least) for name, rival in rivals.items() if rival.error is not None}
    return ranked(scores, dict.fromkeys(rivals, float("inf")) | known)
