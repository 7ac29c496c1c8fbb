"""The three conditions for a legal basis, tried on four candidates."""

from markupsafe import Markup

from abf_core.studies.geometry import LEGAL_DOMAIN, Legality, legality
from abf_core.words import plural

from ....state.options import Choice, Whole
from ....state.scene import Scene
from ... import theme
from ...figures import axis, figure, line
from ...markup import graph, number, tag
from ...plotting import compact
from ..base import GEOMETRY, Panel, View
from ..widgets import HEIGHT, laid_out, slider, switch

CANDIDATES = {  # the label, the first functions, and ψ2 · ψ2
    "logarithm": ("Logarithms", "1, log x, log 2x, log 3x, …", "(log 2x)²"),
    "polynomial": ("Powers", "1, x, x², x³, …", "x² · x²"),
    "exponential": ("Exponentials", "1, e⁻ˣ, eˣ, e⁻²ˣ, …", "eˣ · eˣ"),
    "cosine": ("Cosines", "1, cos x, cos 2x, …", "(cos 2x)²"),
}
MOST_FUNCTIONS = 9


BASIS = Choice("legal.basis", "Candidate", {name: texts[0] for name, texts in CANDIDATES.items()})
FUNCTIONS = Whole("legal.functions", "Functions", default=5, low=1, high=MOST_FUNCTIONS)


def _choices(scene: Scene) -> tuple[str, int]:
    return BASIS.of(scene.spec), FUNCTIONS.of(scene.spec)


def evidence(scene: Scene) -> Legality:
    return legality(*_choices(scene))


def draw(scene: Scene) -> View:
    name, count = _choices(scene)
    (_, functions, product), now, whole = CANDIDATES[name], evidence(scene), legality(name, MOST_FUNCTIONS)
    traces = [
        line(now.x, now.product, theme.faded(theme.TARGET, 0.6), product, 7),
        line(now.x, now.closest.shadow, theme.BLUE, "Closest sum", 2.5),
    ]
    miss = "matches it to rounding" if now.closed else f"misses it by {number(100 * now.gap)}%"
    summary = (
        f"The span of the first {plural(count, 'function')} has dimension {now.closest.rank}. "
        f"Its closest curve to {product} {miss}."
    )
    closure = (
        f"{product} is itself a weighted sum of them."
        if whole.closed
        else f"log kx = log k + log x, so all of them span only {whole.closest.rank} dimensions, "
        f"and {product} is not among those."
    )
    conditions = [
        _condition(whole.constant, "The first is constant.", ""),
        _condition(whole.closed, "Products stay in the span.", closure),
        _condition(
            whole.separates,
            "They tell points apart.",
            "The second never repeats a value from {:g} to {:g}.".format(*LEGAL_DOMAIN),
        ),
    ]
    verdict = "legal" if whole.constant and whole.closed and whole.separates else "not legal"
    beside = tag(
        "div.beside", tag("p", tag("b", f"{functions} is {verdict}")), tag("ol.conditions", conditions)
    )
    tools = [switch(scene, BASIS), slider(scene, FUNCTIONS)]
    chart = figure(traces, axis("x"), axis(zeroline=True))
    return View(
        laid_out(tools, [beside, graph("legal", summary, HEIGHT)], summary), {"legal": compact(chart)}
    )


def _condition(holds: bool, rule: str, why: str) -> Markup:
    mark = tag("b.holds", "✓ Holds") if holds else tag("b.problem", "✗ Fails")
    return tag("li", mark, tag("span", rule, " ", tag("small", why)))


PANEL = Panel(
    "legal",
    "Legal bases",
    "Langseth, Nielsen and Salmerón call a basis legal when it meets these three conditions. Its weighted "
    "sums can then approach any continuous function on an interval, and a product of two densities is again "
    "such a sum. One product outside the span disproves the second condition; one inside only "
    "illustrates it.",
    draw,
    options=(BASIS, FUNCTIONS),
    menu=GEOMETRY,
    icon="M6 9l3 3l5-6M6 19l3 3l5-6M7 26l6 6M13 26l-6 6M20 10H46M20 20H46M20 29H46",
    measures={
        "product_gap": lambda scene: evidence(scene).gap,
        "span_dimension": lambda scene: evidence(scene).closest.rank,
    },
)
