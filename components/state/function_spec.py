"""The link of the function task."""

from collections.abc import Collection, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field

from abf_core.arrays import Domain
from abf_core.expression import MAX_LENGTH
from abf_core.families.base import Family
from abf_core.regression.sizing import MOST_ADAPTIVE, MOST_FIXED

from .fit_spec import FitSpec
from .own_families import typed_models, typed_shapes
from .spec import Listed, Name, Number, Patch, SampleSize

OF_THE_DOMAIN = ("width", "knots", "at", "log_axes")  # fields that stay only as long as the domain does

OfUnits = Annotated[tuple[Number, ...], Listed, Field(max_length=MOST_ADAPTIVE)]
Formula = Annotated[str, Field(max_length=MAX_LENGTH)]


class FunctionSpec(FitSpec):
    TARGET_FIELDS = (*FitSpec.TARGET_FIELDS, "sigma", "log_y", "within")
    SAMPLING_FIELDS = (*FitSpec.SAMPLING_FIELDS, "spacing")

    task: Literal["function"] = "function"
    target: str = "essay"
    count: int = 7
    n: SampleSize = 101

    knots: Annotated[tuple[Number, ...], Listed, Field(max_length=MOST_FIXED - 4)] = ()
    spacing: Literal["even", "random", "chebyshev"] = "even"
    band: bool = False
    draws: bool = False
    prediction: bool = False
    model: Formula | None = None
    shape: Formula | None = None
    sigma: Name | None = None
    log_y: bool = False
    log_axes: Annotated[tuple[Literal["x", "y"], ...], Listed, Field(max_length=2)] = ()
    within: Annotated[Domain, Listed] | None = Field(None, description="two numbers, such as 0,0.7")
    at: Number | None = None
    centres: OfUnits = ()
    widths: OfUnits = ()

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """A link that has a model or a shape, and no family, shows that. Classes have no logarithm."""
        if not values.get("family") and (values.get("model") or values.get("shape")):
            own = super().of({name: values.get(name) for name in ("model", "shape")}).own_families
            values = {**values, "family": next(iter(own), None)}
        return super().of({**values, "log_y": None} if values.get("loss") == "logistic" else values)

    @property
    def own_families(self) -> dict[str, Family]:
        return typed_models(self.model) | typed_shapes(self.shape)

    def new_target(self, target: str, keeping: Collection[str] = ()) -> Patch:
        return super().new_target(target, keeping) | dict.fromkeys(
            () if "domain" in keeping else OF_THE_DOMAIN
        )
