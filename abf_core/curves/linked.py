"""A curve on the scale of y, made from one on the scale of a link function."""

from dataclasses import dataclass, field, replace
from typing import Any

from ..arrays import Array, Domain
from ..data.dataset import Dataset
from ..data.links import IDENTITY, Link
from .basis import Basis
from .curve import Curve, Estimates, with_updated_sse


@dataclass(frozen=True, eq=False)
class LinkedCurve(Curve):
    """Its parameters, tangents and components are those of `inner`, such as the log-odds."""

    inner: Curve
    link: Link = field()
    sse: float = float("nan")

    def __post_init__(self) -> None:
        for name in ("penalty", "convergence", "x_origin"):
            object.__setattr__(self, name, getattr(self.inner, name))

    def __call__(self, x: Array) -> Array:
        return self.link.invert(self.inner(x))

    @property
    def unlinked(self) -> Curve:
        return self.inner

    def formula(self) -> str:
        return self.link.format_inverse(self.inner.formula())

    def steps(self) -> dict[str, str]:
        return self.inner.steps()

    def columns(self) -> dict[str, Array]:
        return self.inner.columns()

    def labels(self) -> list[str]:
        return self.inner.labels()

    @property
    def n_params(self) -> int:
        return self.inner.n_params

    @property
    def effective_params(self) -> float:
        return self.inner.effective_params

    def tangents(self) -> Basis:
        return self.inner.tangents()

    def estimates(self, dataset: Dataset) -> Estimates:
        return self.inner.estimates(dataset)

    def components(self, x: Array) -> Array:
        return self.inner.components(x)

    def plot_grid(self, domain: Domain, least: int) -> Array:
        return self.inner.plot_grid(domain, least)

    def notes(self, dataset: Dataset) -> list[str]:
        return self.inner.notes(dataset)


def finish_curve(dataset: Dataset, curve: Curve, link: Link, **changes: Any) -> Curve:
    """Return a curve on the scale of `link` as a fit reports it: on the scale of y, with its SSE."""
    if link is IDENTITY:
        return with_updated_sse(dataset, curve, **changes)
    instance: Any = curve
    return with_updated_sse(dataset, LinkedCurve(replace(instance, **changes), link))
