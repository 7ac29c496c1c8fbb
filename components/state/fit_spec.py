"""What the links of the tasks that fit families have in common."""

from functools import lru_cache
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from abf_core.data.links import LOGIT
from abf_core.errors import InputError
from abf_core.families import get_families, get_family
from abf_core.families.base import Family
from abf_core.losses import get_loss
from abf_core.regression.sizing import MOST_FIXED, highest_count
from abf_core.settings import Settings

from .spec import Name, Positive, Spec

MAX_BUDGET = MOST_FIXED + 1
MAX_LAYERS, MAX_NETWORK = 4, 400  # the second in parameters

Strength = Annotated[
    Annotated[float, Field(ge=0, le=1e100)] | Literal["auto"],
    Field(description='a number from 0 up, or "auto"'),
]


class FitSpec(Spec):
    TARGET_FIELDS = (*Spec.TARGET_FIELDS, "y")
    SAMPLING_FIELDS = (*Spec.SAMPLING_FIELDS, "noise")
    LEAST_INPUTS: ClassVar[int] = 1

    family: Name = "adaptive-sigmoid"
    count: int

    uncut_count: Annotated[int, Field(ge=1, le=MOST_FIXED)] | None = None
    layers: Annotated[int, Field(ge=1, le=MAX_LAYERS)] = 1
    width: Positive | None = None
    intercept: bool = True
    loss: Name = "squared"
    penalty: Literal["ridge", "smoothing", "lasso"] = "ridge"
    ridge: Strength = 0.0
    smoothing: Strength = 0.0
    lasso: Strength = 0.0
    decay: Strength = 0.0
    effort: Literal["live", "thorough"] = "thorough"
    budget: Annotated[int, Field(ge=1, le=MAX_BUDGET)] | Literal["best"] | None = Field(
        None, description=f'a whole number from 1 to {MAX_BUDGET}, or "best"'
    )
    noise: Annotated[float, Field(ge=0, le=1e100)] = 0.0
    y: Name | None = None

    @property
    def own_families(self) -> dict[str, Family]:
        return {}

    @property
    def classifies(self) -> bool:
        return get_loss(self.loss).link is LOGIT

    @property
    def data_fields(self) -> dict[str, Any]:
        return super().data_fields | {"classifies": self.classifies}

    @property
    def shared_settings(self) -> Settings:
        """Those of every fixed family that can take them. A loss without a likelihood takes no penalty."""
        return _settings(self.intercept, self.effort, self.loss, self.ridge, self.smoothing, self.lasso)

    def get_family(self, name: object, inputs: int | None = None) -> Family:
        """The layers belong to those families that can have any."""
        inputs = inputs or self.LEAST_INPUTS
        known = self.own_families.get(str(name)) or get_families(inputs, self.layers).get(str(name))
        return known or get_family(name, inputs)

    @model_validator(mode="after")
    def _names_families(self) -> Self:
        get_loss(self.shared_settings.loss)
        family, *_ = map(self.get_family, (self.family, *self.pins))
        if not 1 <= self.count <= highest_count(family):
            raise InputError(
                f"The count of {family.label} must be from 1 to {highest_count(family)} on this page."
            )
        return self


@lru_cache(maxsize=256)
def _settings(intercept: bool, effort: str, loss: str, ridge: Any, smoothing: Any, lasso: Any) -> Settings:
    settings = Settings(
        intercept=intercept, effort=effort, loss=loss, ridge=ridge, smoothing=smoothing, lasso=lasso
    )
    return settings if get_loss(loss).has_likelihood else settings.without_penalty()
