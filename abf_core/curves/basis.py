"""A basis: some functions of x, placed on the axis."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import EPSILON, Array, Domain
from ..settings import Settings

BLOCK_CELLS = 2**17  # entries of a design matrix built at once: they stay in the processor's cache


class Basis(ABC):
    """`size` functions of x. A subclass states their values and their formulas."""

    size: int

    @abstractmethod
    def design_matrix(self, x: Array) -> Array:
        """The functions at the points x, n × size."""

    @abstractmethod
    def terms(self) -> list[str]:
        """The functions in the grammar of `parse`."""

    def labels(self) -> list[str]:
        """What each weight multiplies, for a reader."""
        return self.terms()

    def figures(self, weights: Array) -> dict[str, Array]:
        """Numbers to list beside the weights, one for each function, by their name."""
        return {}

    @property
    def scales(self) -> Array:
        """Each function's natural magnitude. Rank, norm and ridge are judged after dividing by it."""
        return np.ones(self.size)

    @property
    def constant_weights(self) -> Array:
        """The weights that give the constant 1, or zeros when there are none."""
        return np.eye(1, self.size)[0]

    def polynomial_pieces(self) -> tuple[Array, int] | None:
        """Breaks and a degree, if every function is a polynomial of that degree on each (break, break]."""
        return None

    def detail(self, domain: Domain) -> float:
        """About how many separate features of these functions fit into the domain."""
        return self.size

    @property
    def peaks(self) -> Array:
        """Places where a function may stand out, however narrow it is."""
        return np.empty(0)

    def sharp_points(self, step: float) -> Array:
        """What a plot needs besides a grid of this step: a point on either side of each jump or corner."""
        pieces = self.polynomial_pieces()
        return np.concatenate([pieces[0], np.nextafter(pieces[0], np.inf)]) if pieces else np.empty(0)

    def longer(self) -> "Basis | None":
        """A basis that begins with these functions, and is the same for some neighbouring sizes."""
        return None

    def stable_twin(self) -> tuple["Series", Array] | None:
        """A better conditioned basis with the same nested spans, and the matrix from its weights to ours.

        Past a few hundred functions that matrix may overflow.
        """
        return None

    def plainer(self, weights: Array) -> tuple["Basis", Array] | None:
        """A basis in which this sum reads better and is as accurate, and the matrix to its weights."""
        return None

    def evaluate(self, x: Array, weights: Array) -> Array:
        """The weighted sum at the points x."""
        y = np.empty(len(x))
        for rows in blocks(len(x), self.size):
            y[rows] = self.design_matrix(x[rows]) @ weights
        return y

    def formula(self, weights: Array) -> str:
        """The weighted sum in the grammar of `parse`."""
        if plainer := self.plainer(weights):
            return plainer[0].formula(converted(plainer[1], weights))
        return weighted_terms(weights, self.terms())

    def learned(self) -> list[tuple[float, str]]:
        """Numbers of its own that were chosen by the data and have no derivative, each with its meaning."""
        return []

    def steps(self) -> dict[str, str]:
        """Named formulas that the `terms` use. Each may use those before it."""
        return {}


def weighted_terms(weights: Array, terms: list[str]) -> str:
    products = [
        repr(weight) if term == "1" else f"{weight!r}*{term}"
        for weight, term in zip(weights.tolist(), terms, strict=True)
        if weight
    ]
    return " + ".join(products).replace("+ -", "- ") or "0"


@dataclass(frozen=True)
class Series(Basis):
    """The first `size` functions of an endless sequence on a domain, the constant first."""

    domain: Domain
    size: int

    @classmethod
    def place(cls, domain: Domain, count: int, settings: Settings) -> Basis:
        return cls(domain, count)

    def longer(self) -> Basis | None:
        return replace(self, size=self.size | 31)

    @property
    def t(self) -> str:
        """x mapped to [-1, 1], as text."""
        a, b = self.domain
        return shifted((a + b) / 2, (b - a) / 2)


def converted(matrix: Array, weights: Array) -> Array:
    """The weights in another basis, without those that are only rounding error."""
    noise = 8 * EPSILON * np.abs(matrix).sum(axis=1) * np.abs(weights).max()
    return np.where(np.abs(new := matrix @ weights) > noise, new, 0.0)


def blocks(rows: int, columns: int) -> list[slice]:
    step = max(BLOCK_CELLS // columns, 4 * columns)
    return [slice(start, start + step) for start in range(0, rows, step)]


def rounding(domain: Domain) -> float:
    """How far rounding can move a point of the domain."""
    return 4 * EPSILON * max(abs(domain[0]), abs(domain[1]))


def shifted(centre: float, width: float = 1.0, name: str = "x") -> str:
    """(x - centre) / width as text that can stand as a function's argument or a product's last factor."""
    centre, width = float(centre), float(width)
    offset = f"({name} - {centre!r})".replace("- -", "+ ") if centre else name
    if abs(width) != 1:
        offset = f"{offset}/{abs(width)!r}"
    return offset if width > 0 else f"-{offset}"
