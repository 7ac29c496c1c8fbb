"""The result of a fit or a projection: a mixture of truncated basis functions (MoTBF)."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...arrays import Array, Domain, as_floats, as_whole
from ...errors import InputError, public
from ...export import Exportable
from ...notebook import html_table, plotly_figure
from .estimate import Estimate
from .piece import Piece


@public
@dataclass(frozen=True, eq=False, repr=False)
class Density(Estimate, Exportable):
    """A mixture of truncated basis functions: a series on each of some adjoining pieces, and 0 elsewhere.

    `fit_density` and `project_density` return one. A split belongs to the piece on its right.

    Attributes
    ----------
    pieces : tuple of Piece
        From left to right.
    method : {"ml", "kde", "kl", "l2"}
        How it was made: the first two fit a sample, and the others a known density. Only an "l2" series can
        be negative.
    n_params : int
        How many numbers were learned.
    n : int
        The size of the sample, or 0 for a projection.
    log_likelihood, bic : float
        On that sample, or NaN for a projection.
    best_member : Density or None
        For an average of levels, the fit that BIC chose. The average reports its `n_params`, `bic` and
        `levels`.

    Examples
    --------
    >>> import abf_core as abf
    >>> beta = abf.project_density("beta", level=5)
    >>> round(beta.mean, 4)  # 2/7
    0.2857
    """

    pieces: tuple[Piece, ...]
    method: str
    n_params: int
    n: int = 0
    log_likelihood: float = math.nan
    bic: float = math.nan
    best_member: "Density | None" = None

    @property
    def averaged(self) -> bool:
        """Whether it is an average of several levels."""
        return self.best_member is not None

    @property
    def plain(self) -> "Density":
        """The fit that BIC chose, without averaging."""
        return self.best_member or self

    @property
    def basis(self) -> str:
        """The name of the series' functions."""
        return self.pieces[0].basis.name

    @property
    def domain(self) -> Domain:
        """The interval outside which it is zero."""
        return self.pieces[0].domain[0], self.pieces[-1].domain[1]

    @property
    def splits(self) -> tuple[float, ...]:
        """The points at which one piece ends and the next begins."""
        return tuple(piece.domain[0] for piece in self.pieces[1:])

    @property
    def levels(self) -> tuple[int, ...]:
        """The level of each piece."""
        return tuple(piece.level for piece in self.pieces)

    @property
    def level(self) -> int:
        """The highest level of any piece."""
        return max(self.levels)

    @property
    def coefficients(self) -> Array:
        """Each piece's weights on its orthonormal functions, one piece after another."""
        return np.concatenate([piece.coefficients for piece in self.pieces])

    @property
    def mass(self) -> float:
        """The integral: 1, unless a projection was asked not to normalise."""
        return math.fsum(piece.mass for piece in self.pieces)

    @property
    def mean(self) -> float:
        """The expected value."""
        return float(self._shares @ self._moments[:, 0])

    @property
    def variance(self) -> float:
        """The expected squared distance from the mean."""
        means, variances = self._moments.T
        return float(self._shares @ (variances + (means - self.mean) ** 2))

    @cached_property
    def negative_intervals(self) -> list[Domain]:
        """Where an L2 series is below zero."""
        if self.method != "l2":
            return []
        return [interval for piece in self.pieces for interval in piece.negative_intervals()]

    def pdf(self, x: ArrayLike) -> Array:
        """Evaluate the density.

        Parameters
        ----------
        x : array_like
            The points at which to evaluate.

        Returns
        -------
        ndarray
            The values, in the shape of x.
        """
        x = as_floats(x, "x")
        a, b = self.domain
        values = self._by_piece(x, self._piece_of(x), lambda k, part: self.pieces[k].pdf(part))
        return np.where((x < a) | (x > b), 0.0, values)[()]

    def cdf(self, x: ArrayLike) -> Array:
        """Evaluate the cumulative distribution function.

        Parameters
        ----------
        x : array_like
            The points at which to evaluate.

        Returns
        -------
        ndarray
            The mass to the left of each point, in the shape of x.
        """
        x = as_floats(x, "x")
        a, b = self.domain
        values = self._by_piece(
            x,
            self._piece_of(x),
            lambda k, part: self._below[k] + self._shares[k] * self.pieces[k].share_below(part),
        )
        if self.method != "l2":
            values = np.clip(values, 0, 1)
        mass = 1.0 if math.isclose(self.mass, 1, rel_tol=1e-14) else self.mass
        return mass * np.where(x <= a, 0.0, np.where(x >= b, 1.0, values))

    def quantile(self, p: ArrayLike) -> Array:
        """Invert the cumulative distribution function.

        Parameters
        ----------
        p : array_like
            Probabilities, from 0 to 1.

        Returns
        -------
        ndarray
            The points that have these shares of the mass to their left.
        """
        p = as_floats(p, "p")
        if not np.all((p >= 0) & (p <= 1)):
            raise InputError("p must be a probability, from 0 to 1.")
        if self.negative_intervals:
            raise InputError(
                'This series goes negative, so it has no quantiles or samples. Use criterion="kl".'
            )
        a, b = self.domain
        index = np.maximum(np.searchsorted(self._below, p) - 1, 0)

        def within(k: int, part: Array) -> Array:
            return self.pieces[k].point_at(
                np.clip((part - self._below[k]) / max(self._shares[k], 1e-300), 0, 1)
            )

        return np.where(p == 0, a, np.where(p == 1, b, self._by_piece(p, index, within)))[()]

    def normalised(self) -> "Density":
        """The same shape with an integral of 1."""
        return replace(
            self, pieces=tuple(replace(piece, mass=piece.mass / self.mass) for piece in self.pieces)
        )

    def sample(self, n: int, seed: int = 0) -> Array:
        """Draw values at random.

        Parameters
        ----------
        n : int
            How many.
        seed : int, default 0
            Fixes the draws. A longer sample begins with the shorter one.

        Returns
        -------
        ndarray
            The values.
        """
        return self.quantile(uniforms(n, seed))

    def components(self, x: ArrayLike) -> Array:
        """Evaluate each basis function times its weight.

        Parameters
        ----------
        x : array_like
            The points at which to evaluate.

        Returns
        -------
        ndarray
            A row for each point, and a column for each of the `coefficients`. A row sums to the pdf.
        """
        x = as_floats(x, "x").ravel()
        index = self._piece_of(x)[:, None]
        return np.hstack(
            [
                piece.basis.evaluate(x, piece.basis_domain, len(piece.shape) - 1)
                * piece.coefficients
                * (index == k)
                for k, piece in enumerate(self.pieces)
            ]
        )

    def expression_text(self) -> str:
        """The whole curve in the grammar of `parse`, at any length."""
        terms = []
        for piece in self.pieces:
            a, b = piece.domain
            below = "<=" if piece is self.pieces[-1] else "<"
            terms.append(f"where(x >= {a!r}, where(x {below} {b!r}, {piece.formula()}, 0), 0)")
        return " + ".join(terms)

    def summary(self) -> str:
        """The figures of merit and every learned number, as a plain-text table."""
        a, b = self.domain
        source = {
            "ml": "maximum likelihood",
            "kde": "closest in KL to a kernel estimate",
            "kl": "closest in KL to the target",
            "l2": "closest in L2 to the target",
        }[self.method]
        lines = [
            f"{self.pieces[0].basis.label} on [{a:g}, {b:g}], {source}",
            f"mass {self.mass:.6g}   mean {self.mean:.6g}   variance {self.variance:.6g}",
        ]
        plain, figures = self.plain, f"{self._levels_text()}   parameters {self.n_params}"
        if self.n:
            figures += (
                f"   log-likelihood {plain.log_likelihood:.2f}   BIC {self.bic:.2f}   score {self.score:.2f}"
            )
            lines[-1] += f"   points {self.n:,}"
        if self.averaged:
            lines.append(f"This average of levels: log-likelihood {self.log_likelihood:.2f}")
        lines.append("The plain fit: " * self.averaged + figures)
        lines += [f"Negative from {left:.6g} to {right:.6g}." for left, right in self.negative_intervals]
        for piece in self.pieces:
            functions = "[{:.10g}, {:.10g}]".format(*piece.basis_domain)
            lines += [
                "",
                "[{:g}, {:g}], mass {:.6g}. ".format(*piece.domain, piece.mass)
                + f"Weights on the functions that are orthonormal on {functions}:",
            ]
            lines += [f"{k:>4} {weight:>14.6g}" for k, weight in enumerate(piece.coefficients)]
        return "\n".join(lines)

    def plot(self) -> Any:
        """A Plotly figure of the density."""
        x = np.concatenate(
            [np.linspace(a, np.nextafter(b, a), 300) for a, b in (p.domain for p in self.pieces)]
        )
        return plotly_figure([{"name": "Density", "x": x, "y": self.pdf(x), "fill": "tozeroy"}], y="density")

    def _repr_html_(self) -> str:
        caption, *notes = self.summary().partition("\n\n")[0].splitlines()
        rows = (("{:.6g} to {:.6g}".format(*p.domain), f"{p.mass:.4g}", p.level) for p in self.pieces)
        return html_table(caption, ("Piece", "Mass", "Level"), rows, notes)

    def __repr__(self) -> str:
        a, b = self.domain
        figure = f"bic={self.bic:.2f}" if self.n else f"mass={self.mass:.6g}"
        method = f"{self.method}, averaged; plain fit:" if self.averaged else f"{self.method},"
        return f"<Density {self.basis} on [{a:g}, {b:g}], {method} {self._levels_text('=')}, {figure}>"

    def _levels_text(self, sign: str = " ") -> str:
        return f"level{sign}{self.level}" if len(self.pieces) == 1 else f"levels{sign}{self.levels}"

    def _piece_of(self, x: Array) -> NDArray[np.intp]:
        return np.searchsorted(self.splits, x, side="right")

    def _by_piece(self, x: Array, index: NDArray[np.intp], f: Callable[[int, Array], Array]) -> Array:
        if len(self.pieces) == 1:
            return f(0, x.ravel()).reshape(x.shape)
        values = np.empty(x.shape)
        for k in range(len(self.pieces)):
            inside = index == k
            if inside.any():
                values[inside] = f(k, x[inside])
        return values

    @cached_property
    def _shares(self) -> Array:
        return np.array([piece.mass for piece in self.pieces]) / self.mass

    @cached_property
    def _below(self) -> Array:
        return np.concatenate([[0], np.cumsum(self._shares)[:-1]])

    @cached_property
    def _moments(self) -> Array:
        return np.array([piece.moments() for piece in self.pieces])


def uniforms(n: int, seed: int) -> Array:
    """Seeded draws from [0, 1). A longer sample begins with the shorter one."""
    n = as_whole(n, "The sample size", 0, 10**8)
    return np.random.default_rng(as_whole(seed, "seed", 0, 2**63)).random(n)
