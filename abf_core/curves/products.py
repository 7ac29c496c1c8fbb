"""Bases in several inputs whose functions are products of functions of one input."""

import re
from dataclasses import dataclass
from string import ascii_letters

import numpy as np

from ..arrays import Array
from ..expression.names import input_names
from .basis import Basis

ABSENT = -1  # in place of a factor: the product does not depend on this input


@dataclass(frozen=True, eq=False)
class Products(Basis):
    """Function k is the product, over the inputs j, of function table[k, j] of factors[j]."""

    factors: tuple[Basis, ...]
    table: np.ndarray

    @property
    def size(self) -> int:  # type: ignore[override]
        return len(self.table)

    def design_matrix(self, x: Array) -> Array:
        rows = np.ones((self.size, len(x)))
        for factor, column, chosen in zip(self.factors, x.T, self.table.T, strict=True):
            present = chosen != ABSENT
            if present.all():
                rows *= factor.design_matrix(column).T[chosen]
            elif present.any():
                rows[present] *= factor.design_matrix(column).T[chosen[present]]
        return rows.T

    @property
    def constant_weights(self) -> Array:
        weights = np.ones(self.size)
        for factor, chosen in zip(self.factors, self.table.T, strict=True):
            weights *= np.where(chosen == ABSENT, 1, factor.constant_weights[chosen])
        bare = (self.table == ABSENT).all(axis=1)
        return bare.astype(float) if bare.any() else weights

    def _factor_terms(self) -> list[list[str]]:
        named = zip(self.factors, input_names(len(self.factors)), strict=True)
        return [[re.sub(r"\bx\b", name, term) for term in factor.terms()] for factor, name in named]

    def steps(self) -> dict[str, str]:
        """A factor that comes in pieces is long, so it is written once, under a name."""
        return {
            _name(j, k): term
            for j, terms in enumerate(self._factor_terms())
            for k, term in enumerate(terms)
            if self.factors[j].polynomial_pieces() and k in self.table[:, j]
        }

    def terms(self) -> list[str]:
        written = [
            [_name(j, k) for k in range(len(terms))] if self.factors[j].polynomial_pieces() else terms
            for j, terms in enumerate(self._factor_terms())
        ]
        return [
            "*".join(written[j][k] for j, k in enumerate(row) if k != ABSENT) or "1"
            for row in self.table.tolist()
        ]


def _name(j: int, k: int) -> str:
    return f"g_{ascii_letters[j]}{k + 1}"
