"""The density of a child variable given its parent."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...arrays import Array, Domain, as_floats, as_number, as_whole
from ...errors import InputError, public
from ...export.steps import steps_to_latex, steps_to_python
from ...notebook import html_table, plotly_figure
from ..model.motbf import Density, uniforms
from .average import Average, in_intervals
from .formulas import by_interval

HEAD = "Parent", "Levels", "Mean", "Deviation"


@public
@dataclass(frozen=True, eq=False, repr=False)
class Conditional:
    """The density of a child given its parent, as `fit_conditional` returns it.

    `splits`, `densities`, `n_params` and `bic` describe the plain fit, which has one MoTBF for each interval.
    `pdf`, `given` and `log_likelihood` describe the average, if there is one.

    Attributes
    ----------
    parent_domain : (float, float)
        The values of the parent that it covers.
    splits : tuple of float
        Where the intervals meet. A split belongs to the interval on its right.
    densities : tuple of Density
        The child's density in each interval.
    n, n_params : int
        The numbers of pairs and of learned parameters.
    log_likelihood, bic : float
        On those pairs.
    average : Average or None
        The blend of levels and partitions around a smooth trend.

    Examples
    --------
    >>> import abf_core as abf
    >>> model = abf.fit_conditional(*abf.density.CONDITIONAL_TARGETS["line"].sample(500))
    >>> print(model.pdf(1, parent=1) > model.pdf(1, parent=-1))
    True
    """

    parent_domain: Domain
    splits: tuple[float, ...]
    densities: tuple[Density, ...]
    n: int
    n_params: int
    log_likelihood: float
    bic: float
    average: Average | None = None

    @property
    def child_domain(self) -> Domain:
        """The interval outside which the child has no mass."""
        return self.densities[0].domain

    @property
    def basis(self) -> str:
        """The name of the series' functions."""
        return self.densities[0].basis

    @property
    def cell_splits(self) -> tuple[float, ...]:
        """The values of the parent at which the child's density may jump."""
        if self.average is None:
            return self.splits
        return tuple(sorted({*self.average.cell_splits, *self.average.heap_splits}))

    @property
    def score(self) -> float:
        """-BIC/2. Higher is better."""
        return -self.bic / 2

    def pdf(self, child: ArrayLike, parent: ArrayLike) -> Array:
        """Evaluate the density of the child, given the parent.

        Parameters
        ----------
        child, parent : array_like
            Values of each, which are broadcast together.

        Returns
        -------
        ndarray
            The density, which is zero outside either domain.
        """
        child, parent = as_floats(child, "child"), as_floats(parent, "parent")
        try:
            y, x = np.broadcast_arrays(child, parent)
        except ValueError:
            raise InputError(
                f"child's shape {child.shape} and parent's {parent.shape} do not match."
            ) from None
        (a, b), (low, high) = self.parent_domain, self.child_domain
        inside = (x >= a) & (x <= b) & (y >= low) & (y <= high)
        values = np.where(np.isnan(x) | np.isnan(y), np.nan, 0.0)
        if self.average:
            values[inside] = self.average.pdf(y[inside], x[inside])
        else:
            values[inside] = in_intervals(self.densities, self.splits, "pdf", y[inside], x[inside])
        return values[()]

    def given(self, parent: float) -> Density:
        """Take the child's density at one value of the parent.

        Parameters
        ----------
        parent : float
            A value within `parent_domain`.

        Returns
        -------
        Density
            The density, with its cdf, quantiles, moments and samples.
        """
        (a, b), parent = self.parent_domain, as_number(as_floats(parent, "parent")[()], "parent")
        if not a <= parent <= b:
            raise InputError(f"parent must lie in its domain [{a:g}, {b:g}], but is {parent:g}.")
        if self.average:
            return self.average.given(parent)
        return self.densities[int(np.searchsorted(self.splits, parent, side="right"))]

    def sample(self, parent: ArrayLike, n: int | None = None, seed: int = 0) -> Array:
        """Draw children at random.

        Parameters
        ----------
        parent : array_like
            Values within `parent_domain`.
        n : int, optional
            How many children to draw for each parent, along a new last axis. By default there is one.
        seed : int, default 0
            Fixes the draws.

        Returns
        -------
        ndarray
            The children, in the shape of `parent`.
        """
        (a, b), parents = self.parent_domain, as_floats(parent, "parent")
        if not np.all((parents >= a) & (parents <= b)):
            raise InputError(f"Every parent must lie in its domain [{a:g}, {b:g}].")
        if n is not None:
            parents = np.repeat(
                parents[..., None], as_whole(n, "n", 0, 10**8 // max(parents.size, 2)), axis=-1
            )
        which, where = uniforms(2 * parents.size, seed).reshape(-1, 2).T
        if self.average:
            return self.average.draw(parents.ravel(), which, where).reshape(parents.shape)
        return in_intervals(self.densities, self.splits, "quantile", where, parents.ravel()).reshape(
            parents.shape
        )

    def to_python(self) -> str:
        """Source that defines f(x, p), the density of the child x given the parent p."""
        return steps_to_python(self._formulas(), ("x", "p"))

    def to_latex(self, digits: int | None = None) -> str:
        """Write the density of the child x given the parent p, and the quantities that it uses.

        Parameters
        ----------
        digits : int, optional
            The significant digits to which each number is rounded. By default none is lost.

        Returns
        -------
        str
            Display equations that need amsmath, of which the last defines f.
        """
        return steps_to_latex(self._formulas(), digits)

    def summary(self) -> str:
        """The figures of merit, and the child's moments in each interval of the plain fit, as plain text."""
        rows = (
            "".join(f"{cell:>{24 if k == 0 else 14}}" for k, cell in enumerate(row))
            for row in (HEAD, *self._rows())
        )
        return "\n".join([*self._overview(), "", *rows])

    def plot(self) -> Any:
        """A Plotly heat map of the density."""
        parent, child = (np.linspace(*domain, 200) for domain in (self.parent_domain, self.child_domain))
        heat = {"type": "heatmap", "name": "Density", "x": parent, "y": child, "colorscale": "Blues"}
        return plotly_figure([heat | {"z": self.pdf(child[:, None], parent)}], "parent", "child")

    def _formulas(self) -> dict[str, str]:
        plain = by_interval(self.splits, [density.expression_text() for density in self.densities])
        steps = self.average.formulas() if self.average else {"f": plain}
        inside = "{!r} <= p <= {!r} and {!r} <= x <= {!r}".format(*self.parent_domain, *self.child_domain)
        return steps | {"f": f"where({inside}, {steps['f']}, 0)"}

    def _overview(self) -> list[str]:
        return [
            "A child on [{:g}, {:g}] given a parent on [{:g}, {:g}]".format(
                *self.child_domain, *self.parent_domain
            ),
            f"{'Averaged' if self.average else 'Fitted'} on {self.n:,} pairs: ln L {self.log_likelihood:.2f}",
            f"The plain fit: {self.basis} basis   parameters {self.n_params}   BIC {self.bic:.2f}",
        ]

    def _rows(self) -> list[tuple[str, ...]]:
        ends = pairwise([self.parent_domain[0], *self.splits, self.parent_domain[1]])
        return [
            (
                f"{a:.5g} to {b:.5g}",
                ", ".join(map(str, one.levels)),
                f"{one.mean:.5g}",
                f"{one.variance**0.5:.5g}",
            )
            for (a, b), one in zip(ends, self.densities, strict=True)
        ]

    def _repr_html_(self) -> str:
        caption, *notes = self._overview()
        return html_table(caption, HEAD, self._rows(), notes)

    def __repr__(self) -> str:
        plain = f"{len(self.densities)} intervals, bic={self.bic:.2f}"
        return f"<Conditional {self.basis}, {f'averaged; plain fit: {plain}' if self.average else plain}>"
